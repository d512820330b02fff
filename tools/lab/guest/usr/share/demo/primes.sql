-- SPDX-License-Identifier: GPL-2.0
WITH RECURSIVE number(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM number WHERE n < 400)
SELECT count(*) || ' primes below 400' FROM number AS candidate
WHERE NOT EXISTS (SELECT 1 FROM number WHERE n * n <= candidate.n AND candidate.n % n = 0);

// SPDX-License-Identifier: GPL-2.0
/* The program in the sample recording. It needs no C library, so it is tiny. */
#define COUNT		300
#define SYSCALL_EXIT	93

static unsigned int numbers[COUNT];

static unsigned int next_random(void)
{
	static unsigned int state = 1;

	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
	return state;
}

static void fill_numbers(void)
{
	for (int i = 0; i < COUNT; i++)
		numbers[i] = next_random() % 100000;
}

static void insertion_sort(void)
{
	for (int i = 1; i < COUNT; i++) {
		unsigned int number = numbers[i];
		int place = i;

		for (; place && numbers[place - 1] > number; place--)
			numbers[place] = numbers[place - 1];
		numbers[place] = number;
	}
}

static int is_prime(unsigned int number)
{
	for (unsigned int divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return 0;
	return number > 1;
}

static unsigned int collatz_steps(unsigned long number)
{
	unsigned int steps = 0;

	for (; number > 1; steps++)
		number = number % 2 ? 3 * number + 1 : number / 2;
	return steps;
}

static unsigned int crc32_word(unsigned int crc, unsigned int word)
{
	crc ^= word;
	for (int bit = 0; bit < 32; bit++)
		crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	return crc;
}

static void leave(long status)
{
	register long x0 asm("x0") = status;
	register long x8 asm("x8") = SYSCALL_EXIT;

	asm volatile("svc #0" : : "r"(x0), "r"(x8));
}

void _start(void)
{
	unsigned int crc = ~0U;

	fill_numbers();
	insertion_sort();
	for (int i = 0; i < COUNT; i++)
		crc = crc32_word(crc, is_prime(numbers[i]) + collatz_steps(numbers[i]));
	leave(!crc);
}

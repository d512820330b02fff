/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_SERVICE_H
#define _REVERE_SERVICE_H

#include "function.h"

void revere_service(struct work_struct *work);
void revere_service_kick(struct revere_function *fn);
void revere_service_run(struct revere_function *fn);
void revere_service_schedule(struct revere_function *fn);
int revere_handle_exceptions(struct revere_function *fn);

#endif /* _REVERE_SERVICE_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_BUFFER_H
#define _REVERE_BUFFER_H

#include "session.h"

int revere_buffer_register(struct revere_session *session, struct revere_buffer_args *args);
int revere_buffer_unregister(struct revere_session *session, u64 device_address);
void revere_buffers_release(struct revere_session *session);

#endif /* _REVERE_BUFFER_H */

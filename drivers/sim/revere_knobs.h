/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SIM_REVERE_KNOBS_H
#define _SIM_REVERE_KNOBS_H

struct revere_sim;

int revere_knobs_create(struct revere_sim *sim, unsigned int vfs);
void revere_knobs_remove(void);

#endif /* _SIM_REVERE_KNOBS_H */

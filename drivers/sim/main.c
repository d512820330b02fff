// SPDX-License-Identifier: GPL-2.0
/* The software register backend. It creates no device unless asked to. */

#include <linux/module.h>

#include "revere_sim.h"

static bool revere;
module_param(revere, bool, 0444);
MODULE_PARM_DESC(revere, "Create a simulated Revere device");

static unsigned int revere_vfs;
module_param(revere_vfs, uint, 0444);
MODULE_PARM_DESC(revere_vfs, "Create one with this many VFs, up to 16");

static struct revere_sim *requested_revere;

static int __init armscope_sim_init(void)
{
	struct revere_sim_config config = { .vfs = revere_vfs };

	if (revere || revere_vfs)
		requested_revere = revere_sim_create(&config);
	return PTR_ERR_OR_ZERO(requested_revere);
}
module_init(armscope_sim_init);

static void __exit armscope_sim_exit(void)
{
	if (requested_revere)
		revere_sim_destroy(requested_revere);
}
module_exit(armscope_sim_exit);

MODULE_DESCRIPTION("Software register backend for the armscope drivers");
MODULE_LICENSE("GPL");

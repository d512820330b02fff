// SPDX-License-Identifier: GPL-2.0
/* The software register backend. It creates no device unless asked to. */

#include <linux/module.h>

#include "revere_knobs.h"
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
	int ret;

	if (revere || revere_vfs)
		requested_revere = revere_sim_create(&config);
	if (IS_ERR(requested_revere))
		return PTR_ERR(requested_revere);

	ret = revere_knobs_create(requested_revere, revere_vfs);
	if (ret && requested_revere)
		revere_sim_destroy(requested_revere);
	return ret;
}
module_init(armscope_sim_init);

static void __exit armscope_sim_exit(void)
{
	revere_knobs_remove();
	if (requested_revere)
		revere_sim_destroy(requested_revere);
}
module_exit(armscope_sim_exit);

MODULE_DESCRIPTION("Software register backend for the armscope drivers");
MODULE_LICENSE("GPL");

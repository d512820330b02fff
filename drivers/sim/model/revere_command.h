/* SPDX-License-Identifier: GPL-2.0 */
/* The handlers of Revere's commands. */
#ifndef _MODEL_REVERE_COMMAND_H
#define _MODEL_REVERE_COMMAND_H

#include "revere_state.h"

/* The request has no reserved bit set, and the response starts as zeroes. */
struct rvm_call {
	struct revere_model *model;
	struct rvm_function *caller;
	const union revere_msg *request;
	union revere_msg *response;
};

/* A handler returns a status, or rvm_refuse()'s result for a fault that has none. */
int rvm_refuse(const struct rvm_call *call, const char *why);

/* These return NULL for a number that names none. */
struct rvm_function *rvm_find_function(struct revere_model *model, u32 number);
struct rvm_function *rvm_find_vf(struct revere_model *model, u32 number);
struct rvm_ami *rvm_find_phy_ami(struct revere_model *model, enum revere_ami_type type,
				 struct revere_phy_ami phy);
struct rvm_socket *rvm_find_socket(struct rvm_ami *ami, enum revere_direction direction, u32 ams);

/* revere_management.c */
int rvm_pf_f_trap_configure(const struct rvm_call *call);
int rvm_pf_f_trap_resp(const struct rvm_call *call);

/* revere_ami.c */
int rvm_pf_ami_sw_map(const struct rvm_call *call);
int rvm_pf_ami_sw_unmap(const struct rvm_call *call);
int rvm_pf_ami_sw_configure(const struct rvm_call *call);
int rvm_pf_ami_sw_save(const struct rvm_call *call);
int rvm_pf_ami_sw_reset(const struct rvm_call *call);
int rvm_f_ami_sw_configure(const struct rvm_call *call);
int rvm_f_ami_sw_save(const struct rvm_call *call);
int rvm_f_ami_sw_reset(const struct rvm_call *call);
int rvm_f_ami_sw_enable(const struct rvm_call *call);
int rvm_f_ami_sw_disable(const struct rvm_call *call);
int rvm_pf_ami_hw_map(const struct rvm_call *call);
int rvm_pf_ami_hw_unmap(const struct rvm_call *call);
int rvm_pf_ami_hw_configure(const struct rvm_call *call);
int rvm_pf_ami_hw_save(const struct rvm_call *call);
int rvm_pf_ami_hw_reset(const struct rvm_call *call);
int rvm_f_ami_hw_configure(const struct rvm_call *call);
int rvm_f_ami_hw_save(const struct rvm_call *call);
int rvm_f_ami_hw_reset(const struct rvm_call *call);
int rvm_f_ami_hw_enable(const struct rvm_call *call);
int rvm_f_ami_hw_disable(const struct rvm_call *call);
int rvm_f_get_ami_map(const struct rvm_call *call);

/* revere_ams.c */
int rvm_pf_ams_ring_configure(const struct rvm_call *call);
int rvm_pf_ams_ring_save(const struct rvm_call *call);
int rvm_f_ams_ring_configure(const struct rvm_call *call);
int rvm_f_ams_ring_save(const struct rvm_call *call);

/* revere_asn.c */
int rvm_pf_asn_create(const struct rvm_call *call);
int rvm_pf_asn_destroy(const struct rvm_call *call);
int rvm_pf_asn_tune(const struct rvm_call *call);
int rvm_f_ams_prof_configure(const struct rvm_call *call);
int rvm_f_ams_trace_configure(const struct rvm_call *call);
int rvm_f_prof_table_flush(const struct rvm_call *call);

#endif /* _MODEL_REVERE_COMMAND_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* The calls from generated code. TCG includes this several times. */
DEF_HELPER_FLAGS_3(lab_direct_branch, TCG_CALL_NO_WG, void, env, i32, i64)
DEF_HELPER_FLAGS_3(lab_indirect_branch, TCG_CALL_NO_WG, void, env, i32, i64)
DEF_HELPER_FLAGS_1(lab_isb, TCG_CALL_NO_WG, void, env)
DEF_HELPER_FLAGS_2(lab_eret, TCG_CALL_NO_WG, void, env, i64)
DEF_HELPER_FLAGS_1(lab_tsb, TCG_CALL_NO_WG, void, env)

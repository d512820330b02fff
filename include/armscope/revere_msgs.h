/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Revere v3 commands, responses and exceptions, as Arm has published them.
 *
 * The size of each structure is the size of the message. Fields that fill
 * whole bytes are members; the others have masks. Reserved bits are zero.
 */
#ifndef _ARMSCOPE_REVERE_MSGS_H
#define _ARMSCOPE_REVERE_MSGS_H

#include <armscope/base.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Revere's messages are laid out for little-endian machines"
#endif

/* Each names its request, and its response if that is more than a header. */
enum revere_opcode {
	REVERE_PF_PROBE			= 1,	/* header, pf_probe_resp */
	REVERE_F_PROBE			= 2,	/* header, f_probe_resp */
	REVERE_PF_F_ENABLE		= 3,	/* id_msg */
	REVERE_PF_F_DISABLE		= 4,	/* id_msg, f_disable_resp */
	REVERE_PF_AMI_SW_MAP		= 6,	/* sw_map, id_msg */
	REVERE_PF_AMI_SW_UNMAP		= 7,	/* id_msg */
	REVERE_PF_AMI_SW_CONFIGURE	= 8,	/* sw_configure */
	REVERE_PF_AMI_SW_SAVE		= 9,	/* id_msg, pf_sw_save_resp */
	REVERE_PF_AMI_SW_RESET		= 10,	/* id_msg */
	REVERE_F_AMI_SW_CONFIGURE	= 11,	/* sw_configure */
	REVERE_F_AMI_SW_SAVE		= 12,	/* id_msg, f_sw_save_resp */
	REVERE_F_AMI_SW_RESET		= 13,	/* id_msg */
	REVERE_F_AMI_SW_ENABLE		= 14,	/* id_msg */
	REVERE_F_AMI_SW_DISABLE		= 15,	/* id_msg */
	REVERE_PF_ASN_CREATE		= 16,	/* asn_create */
	REVERE_PF_ASN_DESTROY		= 17,	/* asn_id_msg, asn_destroy_resp */
	REVERE_PF_AMS_RING_CONFIGURE	= 18,	/* ring_configure */
	REVERE_PF_AMS_RING_SAVE		= 19,	/* pf_ring_save, ring_save_resp */
	REVERE_F_AMS_RING_CONFIGURE	= 20,	/* ring_configure */
	REVERE_F_AMS_RING_SAVE		= 21,	/* f_ring_save, ring_save_resp */
	REVERE_PF_AMI_HW_MAP		= 23,	/* hw_map, id_msg */
	REVERE_PF_AMI_HW_UNMAP		= 24,	/* phy_hw_msg */
	REVERE_PF_AMI_HW_CONFIGURE	= 25,	/* pf_hw_configure */
	REVERE_PF_AMI_HW_SAVE		= 26,	/* phy_hw_msg, hw_save_resp */
	REVERE_PF_AMI_HW_RESET		= 27,	/* phy_hw_msg */
	REVERE_F_PROF_TABLE_FLUSH	= 29,	/* header */
	REVERE_F_AMI_HW_CONFIGURE	= 30,	/* f_hw_configure */
	REVERE_F_AMI_HW_SAVE		= 31,	/* id_msg, hw_save_resp */
	REVERE_F_AMI_HW_RESET		= 32,	/* id_msg */
	REVERE_F_AMI_HW_ENABLE		= 33,	/* id_msg */
	REVERE_F_AMI_HW_DISABLE		= 34,	/* id_msg */
	REVERE_F_AMS_PROF_CONFIGURE	= 35,	/* prof_configure */
	REVERE_F_AMS_TRACE_CONFIGURE	= 36,	/* trace_configure */
	REVERE_PF_PROBE_AHA		= 37,	/* id_msg, probe_aha_resp */
	REVERE_PF_F_TRAP_CONFIGURE	= 38,	/* trap_configure */
	REVERE_PF_F_TRAP_RESP		= 39,	/* trap_resp */
	REVERE_F_GET_AMI_MAP		= 40,	/* get_ami_map */
};

/* A status means something different for each command. */
enum revere_status {
	REVERE_OK				= 0,

	/* PF_F_ENABLE, PF_F_DISABLE, PF_F_TRAP_CONFIGURE, both MAPs */
	REVERE_BAD_FUNCTION			= 1,
	REVERE_TRAP_CONFIGURE_VF_ENABLED	= 2,
	REVERE_MAP_PHY_TAKEN			= 2,
	REVERE_MAP_LOCAL_TAKEN			= 3,

	/* PF_AMI_SW_CONFIGURE, both PF_ RESETs, PF_AMS_RING_CONFIGURE */
	REVERE_STILL_MAPPED			= 1,
	REVERE_HW_CONFIGURE_BAD_CREDIT		= 1,
	REVERE_HW_CONFIGURE_STILL_MAPPED	= 2,

	/* Every F_ command that names an AMI; PF_AMI_SW_SAVE, PF_AMI_HW_SAVE */
	REVERE_BAD_AMI				= 1,
	/* F_AMS_RING_SAVE, F_AMS_PROF_CONFIGURE, F_AMS_TRACE_CONFIGURE */
	REVERE_BAD_AMS				= 2,
	REVERE_NOT_MONITOR			= 3,

	REVERE_AMI_CONFIGURE_STILL_ENABLED	= 2,
	REVERE_AMI_SAVE_OWNER_ENABLED		= 2,
	REVERE_RING_CONFIGURE_BAD_SIZE		= 2,
	REVERE_RING_CONFIGURE_STILL_ENABLED	= 3,
	REVERE_RING_SAVE_OWNER_ENABLED		= 1,

	REVERE_ASN_CREATE_ID_TAKEN		= 1,
	REVERE_ASN_CREATE_BAD_SIZE		= 2,
	REVERE_ASN_CREATE_AMS_TAKEN		= 3,
	REVERE_NO_SUCH_ASN			= 1,

	REVERE_FLUSH_FAILED			= 1,
	REVERE_BAD_AHA				= 1,
	REVERE_TRAP_RESP_UNDELIVERED		= 1,
	REVERE_AMI_MAP_FAULT			= 1,
};

enum revere_exception {
	REVERE_E_PF_VF_RESET			= 2,	/* id_msg */
	REVERE_E_F_COUNTER_OVERFLOW		= 3,	/* counter_overflow */
	REVERE_E_F_AMI_RING_FAULT		= 4,	/* ami_exception */
	REVERE_E_F_AMI_RING_INVALID_VECTOR	= 5,	/* ami_exception */
	REVERE_E_PF_TRAPPED_CMD			= 6,	/* trapped_cmd */
};

/* Values of every AMI_TYPE field */
enum revere_ami_type {
	REVERE_AMI_SW,
	REVERE_AMI_HW,
};

/* Values of every AMS_TYPE and VECTOR_TYPE field */
enum revere_direction {
	REVERE_RX,
	REVERE_TX,
};

/* An address field holds the address's own bits, in place. */
#define REVERE_ADDRESS_8		GENMASK_ULL(63, 3)
#define REVERE_ADDRESS_4K		GENMASK_ULL(63, 12)

struct revere_header {
	u16 opcode;
	u16 status;			/* responses only */
} __packed;

/* A message whose only field is a function, an AHA or an AMI. */
struct revere_id_msg {
	struct revere_header header;
	u16 id;
	u16 reserved;
} __packed;

/* Probing and functions */

struct revere_pf_probe_resp {
	struct revere_header header;
	u16 max_ami_sw;
	u16 reserved0;
	u32 max_asn;
#define REVERE_PROBE_MAX_ASN		GENMASK(20, 0)
	u16 num_aha;
	u16 reserved1;
} __packed;

struct revere_f_probe_resp {
	struct revere_header header;
	u32 prof_counters;
	u16 ami_per_f_m1;
	u16 pasid;
#define REVERE_PROBE_PASID_WIDTH	GENMASK(4, 0)
#define REVERE_PROBE_PASID_SUPPORTED	BIT(5)
} __packed;

struct revere_probe_aha_resp {
	struct revere_header header;
	u32 reserved;
	u64 iidr;
} __packed;

struct revere_f_disable_resp {
	struct revere_header header;
	u32 flags;
#define REVERE_TRAP_ENABLE		BIT(0)
} __packed;

struct revere_trap_configure {
	struct revere_header header;
	u16 function;
	u16 flags;			/* REVERE_TRAP_ENABLE */
} __packed;

/* A payload of variable length follows. */
struct revere_trap_resp {
	u16 opcode;
	u16 function;
	struct revere_header response;
} __packed;

struct revere_get_ami_map {
	struct revere_header header;
	u32 reserved;
	u64 base;			/* REVERE_ADDRESS_4K */
} __packed;

/* AMI-SW */

struct revere_sw_map {
	struct revere_header header;
	u16 phy_ami;
	u16 flags;
#define REVERE_MAP_ANY_PHY		BIT(0)
	u16 ami;
	u16 function;
} __packed;

struct revere_sw_settings {
	u32 pasid;
#define REVERE_PASID			GENMASK(19, 0)
#define REVERE_PASID_ENABLED		BIT(20)
	u32 tx_irq;
	u32 rx_irq;
#define REVERE_IRQ_VECTOR		GENMASK(10, 0)
#define REVERE_IRQ_ENABLE		BIT(31)
} __packed;

struct revere_sw_configure {
	struct revere_header header;
	u16 ami;			/* physical in the PF_ command */
	u16 reserved0;
	struct revere_sw_settings settings;
	u32 reserved1;
	u64 table;			/* REVERE_ADDRESS_4K, and: */
#define REVERE_SW_ENABLE		BIT_ULL(0)	/* PF_ command and response */
#define REVERE_SW_MAPPED		BIT_ULL(1)	/* PF_ response */
} __packed;

struct revere_f_sw_save_resp {
	struct revere_header header;
	struct revere_sw_settings settings;
	u64 table;
} __packed;

struct revere_pf_sw_save_resp {
	struct revere_header header;
	struct revere_sw_settings settings;
	u64 table;
	u16 ami;			/* these two only if REVERE_SW_MAPPED */
	u16 function;
} __packed;

/* Rings */

struct revere_ring_configure {
	struct revere_header header;
	u16 ami;			/* physical in the PF_ command */
	u16 reserved;
	u32 socket;
#define REVERE_SOCKET_AMS		GENMASK(5, 0)
#define REVERE_SOCKET_TX		BIT(6)
	u32 control;
#define REVERE_RING_OVERWRITE		BIT(0)		/* RX_MODE */
#define REVERE_RING_LOG2_SIZE		GENMASK(5, 1)
#define REVERE_RING_THRESHOLD		GENMASK(9, 6)
	u64 base;			/* REVERE_ADDRESS_8 */
} __packed;

struct revere_pf_ring_save {
	struct revere_header header;
	u16 phy_ami;
	u16 reserved;
	u32 socket;			/* REVERE_SOCKET_* */
} __packed;

struct revere_f_ring_save {
	struct revere_header header;
	u16 ami;
	u16 socket;			/* REVERE_SOCKET_* */
} __packed;

struct revere_ring_save_resp {
	struct revere_header header;
	u32 control;			/* REVERE_RING_*, but for F_AMS_RING_SAVE: */
#define REVERE_F_RING_SAVE_OVERWRITE	BIT(1)
#define REVERE_F_RING_SAVE_LOG2_SIZE	GENMASK(6, 2)
#define REVERE_F_RING_SAVE_THRESHOLD	GENMASK(10, 7)
	u64 base;
} __packed;

/* AMI-HW */

struct revere_hw_map {
	struct revere_header header;
	u32 aha;
#define REVERE_HW_MAP_AHA		GENMASK(16, 0)	/* 17 bits only here */
	u16 phy_ami;
	u16 flags;			/* REVERE_MAP_ANY_PHY */
	u16 ami;
	u16 function;
} __packed;

/* A physical AMI. The AHA is reserved where that is an AMI-SW. */
struct revere_phy_ami {
	u16 ami;
	u16 aha;
} __packed;

struct revere_phy_hw_msg {
	struct revere_header header;
	struct revere_phy_ami phy;
} __packed;

struct revere_pf_hw_configure {
	struct revere_header header;
	struct revere_phy_ami phy;
	u32 settings;			/* REVERE_PASID*, and in PF_ messages: */
#define REVERE_HW_LOG2_CRED_SIZE	GENMASK(24, 21)
#define REVERE_HW_ENABLE		BIT(25)
} __packed;

struct revere_f_hw_configure {
	struct revere_header header;
	u16 ami;
	u16 reserved;
	u32 settings;
} __packed;

struct revere_hw_save_resp {
	struct revere_header header;
	u32 settings;
} __packed;

/* ASNs */

struct revere_asn_route {
	u32 control;
#define REVERE_ASN_PRIO			GENMASK(3, 0)
#define REVERE_ASN_DST_HW		BIT(4)		/* DST_AMI_TYPE */
#define REVERE_ASN_SRC_HW		BIT(5)		/* SRC_AMI_TYPE */
#define REVERE_ASN_MON_OWNER		GENMASK(21, 6)
	struct revere_phy_ami src;
	struct revere_phy_ami dst;
	u32 sockets;
#define REVERE_ASN_DST_AMS		GENMASK(5, 0)
#define REVERE_ASN_SRC_AMS		GENMASK(11, 6)
#define REVERE_ASN_STASH_ENABLE		BIT(12)
} __packed;

struct revere_asn_create {
	struct revere_header header;
	struct revere_asn_route route;
	u32 asn;
#define REVERE_ASN_ID			GENMASK(27, 0)
	u64 stash_ctl;
	u64 prof_mask;
	u64 prof_table;			/* REVERE_ADDRESS_8 */
	u16 prof_ctl;
	u16 trace_ctl;
	u32 stash_dest;
	u32 format;
#define REVERE_ASN_MFO			GENMASK(2, 0)
#define REVERE_ASN_MF_OB_BUF_NUM	GENMASK(9, 3)
#define REVERE_ASN_LOG2_MSG_LENGTH	GENMASK(13, 10)
} __packed;

struct revere_asn_id_msg {
	struct revere_header header;
	u32 asn;			/* REVERE_ASN_ID */
} __packed;

/* The fields of struct revere_asn_create, in another order. */
struct revere_asn_destroy_resp {
	struct revere_header header;
	struct revere_asn_route route;
	u16 prof_ctl;
	u16 trace_ctl;
	u64 stash_ctl;
	u64 prof_mask;
	u64 prof_table;
	u32 stash_dest;
	u32 format;
} __packed;

/* Monitoring */

/* An ASN, named by one of its sockets. */
struct revere_monitored {
	u16 ami;
	u16 socket;
#define REVERE_MONITORED_HW		BIT(0)		/* AMI_TYPE */
#define REVERE_MONITORED_AMS		GENMASK(6, 1)
#define REVERE_MONITORED_TX		BIT(7)		/* AMS_TYPE */
} __packed;

struct revere_prof_configure {
	struct revere_header header;
	struct revere_monitored target;
	u64 prof_mask;
	u64 prof_table;			/* REVERE_ADDRESS_8 */
	u16 prof_ctl;
	u16 reserved;
} __packed;

struct revere_trace_configure {
	struct revere_header header;
	struct revere_monitored target;
	u16 trace_ctl;
	u16 reserved;
} __packed;

/* Exceptions */

struct revere_counter_overflow {
	struct revere_header header;
	u16 ami;
	u16 function;
	u32 socket;
#define REVERE_OVERFLOW_AMS		GENMASK(5, 0)
#define REVERE_OVERFLOW_HW		BIT(6)		/* AMI_TYPE */
#define REVERE_OVERFLOW_TX		BIT(7)		/* AMS_TYPE */
	u16 counter;
	u16 reserved;
} __packed;

struct revere_ami_exception {
	struct revere_header header;
	u16 ami;
	u16 detail;
#define REVERE_RING_FAULT_AMS		GENMASK(5, 0)
#define REVERE_INVALID_VECTOR_TX	BIT(0)		/* VECTOR_TYPE */
	u32 reserved;
} __packed;

/* A payload of variable length follows. */
struct revere_trapped_cmd {
	u16 opcode;
	u16 function;
	u16 trapped_opcode;
	u16 reserved;
} __packed;

#define REVERE_MGT_LOG2_MSG_LENGTH	3
#define REVERE_MGT_MSG_BYTES		64

/* One slot of the command, response or exception ring. */
union revere_msg {
	u64 dwords[REVERE_MGT_MSG_BYTES / 8];	/* first, so that {} clears all */
	u8 bytes[REVERE_MGT_MSG_BYTES];
	struct revere_header header;
	struct revere_id_msg id;

	struct revere_trap_configure trap_configure;
	struct revere_trap_resp trap_resp;
	struct revere_get_ami_map get_ami_map;
	struct revere_sw_map sw_map;
	struct revere_sw_configure sw_configure;
	struct revere_ring_configure ring_configure;
	struct revere_pf_ring_save pf_ring_save;
	struct revere_f_ring_save f_ring_save;
	struct revere_hw_map hw_map;
	struct revere_phy_hw_msg phy_hw;
	struct revere_pf_hw_configure pf_hw_configure;
	struct revere_f_hw_configure f_hw_configure;
	struct revere_asn_create asn_create;
	struct revere_asn_id_msg asn_id;
	struct revere_prof_configure prof_configure;
	struct revere_trace_configure trace_configure;

	struct revere_pf_probe_resp pf_probe_resp;
	struct revere_f_probe_resp f_probe_resp;
	struct revere_probe_aha_resp probe_aha_resp;
	struct revere_f_disable_resp f_disable_resp;
	struct revere_f_sw_save_resp f_sw_save_resp;
	struct revere_pf_sw_save_resp pf_sw_save_resp;
	struct revere_ring_save_resp ring_save_resp;
	struct revere_hw_save_resp hw_save_resp;
	struct revere_asn_destroy_resp asn_destroy_resp;

	struct revere_counter_overflow counter_overflow;
	struct revere_ami_exception ami_exception;
	struct revere_trapped_cmd trapped_cmd;
};

/* The agents that Arm's client expects */

#define REVERE_AHA_INVERTER		0
#define REVERE_AHA_DMA			3

/* At the start of a message to the DMA agent. */
struct revere_dma_request {
	u64 stash_ctl;
	u64 source;
	u64 destination;
	u32 length;
	u32 status;			/* reserved in a request; see revere_impl.h */
	u32 flags;
#define REVERE_DMA_INVERT		BIT(0)
} __packed;

#endif /* _ARMSCOPE_REVERE_MSGS_H */

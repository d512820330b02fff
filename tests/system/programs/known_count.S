/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Executes a known number of instructions, the last SVC included: 200,000 for
 * each word of its command line and 2,500 more. tests/lib/known_count.sh has
 * the same figures. The comments give each part's share.
 */
#define SYS_EXIT	93
#define SYS_GETPID	172

#define ROUNDS		12499
#define SYSTEM_CALLS	100
#define PAGES		64
#define STRAIGHT	1766

#define FUNCTION(name)	.type name, %function; name:
#define END(name)	.size name, . - name

	.text
	.globl	_start
/* 5 for each word, and 8 */
FUNCTION(_start)
	ldr	x20, [sp]
	mov	x21, #1
1:	mov	x19, #ROUNDS
	bl	branches
	bl	top_up
	subs	x20, x20, #1
	b.ne	1b
	bl	system_calls
	bl	page_faults
	bl	straight
	mov	x0, #0
	mov	x8, #SYS_EXIT
	svc	#0
END(_start)

/* 16 for each round, the callees' included, and 3 */
FUNCTION(branches)
	mov	x22, x30
	adr	x23, table
1:	eor	x21, x21, x21, lsl #7
	eor	x21, x21, x21, lsr #9
	bl	leaf
	and	x1, x21, #0x18
	add	x1, x23, x1
	blr	x1
	/* Both arms of these two are as long. */
	tbz	x21, #5, 2f
	b	3f
2:	nop
3:	tbnz	x21, #6, 4f
	b	5f
4:	nop
5:	subs	x19, x19, #1
	b.ne	1b
	br	x22
END(branches)

FUNCTION(leaf)
	add	x2, x2, #1
	ret
END(leaf)

FUNCTION(table)
	.rept	4
	add	x3, x3, #1
	ret
	.endr
END(table)

/* 8, with the P0 instructions that are not branches */
FUNCTION(top_up)
	isb
	sevl
	wfe
	yield
	cbz	xzr, 1f
	udf	#0
1:	cbnz	xzr, 1b
	b.al	2f
	udf	#0
2:	ret
END(top_up)

/* 4 for each call, and 2 */
FUNCTION(system_calls)
	mov	x19, #SYSTEM_CALLS
1:	mov	x8, #SYS_GETPID
	svc	#0
	subs	x19, x19, #1
	b.ne	1b
	ret
END(system_calls)

/* 5 for each page, and 4. The load faults first in its block, the store in the middle. */
FUNCTION(page_faults)
	adrp	x1, pages
	add	x1, x1, :lo12:pages
	mov	x19, #PAGES
1:	ldr	x2, [x1]
	add	x1, x1, #4096
	str	x19, [x1, #-8]
	subs	x19, x19, #1
	b.ne	1b
	ret
END(page_faults)

/* STRAIGHT in all, across a page boundary and more than an emulator puts in a block */
FUNCTION(straight)
	.rept	STRAIGHT - 1
	add	x2, x2, #1
	.endr
	ret
END(straight)

	.bss
	.balign	4096
pages:
	.skip	PAGES * 4096

	.section .note.GNU-stack, "", %progbits

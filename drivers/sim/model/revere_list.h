/* SPDX-License-Identifier: GPL-2.0 */
/* Circular lists. The kernel's and QEMU's are out of a model's reach. */
#ifndef _MODEL_REVERE_LIST_H
#define _MODEL_REVERE_LIST_H

#include <armscope/base.h>

/* A list's head, or a member. A member that is on no list is all zero. */
struct rvm_node {
	struct rvm_node *next;
	struct rvm_node *previous;
};

static inline void rvm_list_init(struct rvm_node *head)
{
	head->next = head;
	head->previous = head;
}

static inline bool rvm_list_is_empty(const struct rvm_node *head)
{
	return head->next == head;
}

static inline bool rvm_is_listed(const struct rvm_node *node)
{
	return node->next;
}

static inline void rvm_list_insert_after(struct rvm_node *place, struct rvm_node *node)
{
	node->previous = place;
	node->next = place->next;
	node->next->previous = node;
	place->next = node;
}

static inline void rvm_list_append(struct rvm_node *head, struct rvm_node *node)
{
	rvm_list_insert_after(head->previous, node);
}

/* Does nothing if the node is on no list. */
static inline void rvm_unlist(struct rvm_node *node)
{
	if (!rvm_is_listed(node))
		return;
	node->previous->next = node->next;
	node->next->previous = node->previous;
	*node = (struct rvm_node){};
}

#endif /* _MODEL_REVERE_LIST_H */

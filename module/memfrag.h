/* SPDX-License-Identifier: GPL-2.0 */
/* What other test modules may ask of the memory fragmenter. */
#ifndef _MEMFRAG_H
#define _MEMFRAG_H

#include <linux/types.h>

/**
 * struct memfrag_state - a snapshot of the fragmenter
 * @order: the order being denied, or 0 when memory is left alone
 * @pinned_pages: pages held, at most one in each aligned block of @order
 * @slab_objects: kmalloc objects held, if the parameter "slab" is set
 * @sweeps: passes over the free lists since @order was set
 * @late_blocks: blocks that came free after @order was set, and were taken
 *	by a later sweep. Until then anybody could have used them.
 * @exhausted: @order is set, and no block of it is free at this moment
 */
struct memfrag_state {
	unsigned int order;
	unsigned long pinned_pages;
	unsigned long slab_objects;
	unsigned long sweeps;
	unsigned long late_blocks;
	bool exhausted;
};

/* The module parameter "slab" */
extern bool memfrag_slab;

int memfrag_set_order(unsigned int order);
void memfrag_get_state(struct memfrag_state *state);

#endif /* _MEMFRAG_H */

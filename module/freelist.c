// SPDX-License-Identifier: GPL-2.0
/*
 * Look at the page allocator's free lists without allocating.
 *
 * A failed allocation proves less: it says nothing of other CPUs' lists, or
 * of reserves that its flags do not reach. No lock is taken, since an answer
 * would be out of date on unlocking anyway and only list heads are read.
 */
#include <linux/cpumask.h>
#include <linux/nodemask.h>
#include <linux/percpu.h>

#include "internal.h"

/*
 * Steps through every zone that a GFP_KERNEL or GFP_ATOMIC allocation can be
 * served from. for_each_zone() is not available to modules.
 */
struct zone *memfrag_next_zone(struct zone *prev)
{
	int nid = prev ? zone_to_nid(prev) : first_online_node;
	int idx = prev ? zone_idx(prev) + 1 : 0;

	for (; nid < MAX_NUMNODES; nid = next_online_node(nid), idx = 0)
		for (; idx <= ZONE_NORMAL; idx++)
			if (populated_zone(&NODE_DATA(nid)->node_zones[idx]))
				return &NODE_DATA(nid)->node_zones[idx];
	return NULL;
}

static bool area_has_block(const struct free_area *area)
{
	int type;

	/* The lists after these (CMA, isolated) never serve kernel memory. */
	for (type = 0; type <= MIGRATE_HIGHATOMIC; type++)
		if (!list_empty(&area->free_list[type]))
			return true;
	return false;
}

/* Is a block of at least @order on a zone's free lists? */
bool memfrag_buddy_has(unsigned int order)
{
	struct zone *zone;
	unsigned int o;

	for (zone = memfrag_next_zone(NULL); zone; zone = memfrag_next_zone(zone))
		for (o = order; o <= MAX_PAGE_ORDER; o++)
			if (area_has_block(&zone->free_area[o]))
				return true;
	return false;
}

/* Has @zone a free piece of @migratetype that is smaller than @order? */
bool memfrag_has_piece(struct zone *zone, int migratetype, unsigned int order)
{
	unsigned int o;

	for (o = 0; o < order; o++)
		if (!list_empty(&zone->free_area[o].free_list[migratetype]))
			return true;
	return false;
}

/* The free pages of @zone that are in pieces smaller than @order. */
unsigned long memfrag_pages_in_pieces(struct zone *zone, unsigned int order)
{
	unsigned long pages = 0;
	unsigned int o;

	for (o = 0; o < order; o++) {
		/* It only bounds a loop, so a stale count does no harm. */
		pages += data_race(zone->free_area[o].nr_free) << o;
	}
	return pages;
}

bool memfrag_pcp_list_empty(struct zone *zone, int cpu, unsigned int order,
			    int migratetype)
{
	struct per_cpu_pages *pcp = per_cpu_ptr(zone->per_cpu_pageset, cpu);

	/* The layout of order_to_pindex(), which mm keeps to itself. */
	BUILD_BUG_ON(NR_LOWORDER_PCP_LISTS !=
		     MIGRATE_PCPTYPES * (PAGE_ALLOC_COSTLY_ORDER + 1));
	return list_empty(&pcp->lists[MIGRATE_PCPTYPES * order + migratetype]);
}

/* Does @cpu cache a block of at least @order? */
bool memfrag_pcp_has(int cpu, unsigned int order)
{
	struct zone *zone;
	unsigned int o;
	int type;

	for (zone = memfrag_next_zone(NULL); zone; zone = memfrag_next_zone(zone))
		for (o = order; o <= PAGE_ALLOC_COSTLY_ORDER; o++)
			for (type = 0; type < MIGRATE_PCPTYPES; type++)
				if (!memfrag_pcp_list_empty(zone, cpu, o, type))
					return true;
	return false;
}

bool memfrag_exhausted(unsigned int order)
{
	int cpu;

	for_each_online_cpu(cpu)
		if (memfrag_pcp_has(cpu, order))
			return false;
	return !memfrag_buddy_has(order);
}

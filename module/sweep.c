// SPDX-License-Identifier: GPL-2.0
/* Find the free blocks, wherever the page allocator keeps them, and pin them. */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "internal.h"

/* Neither reclaims nor wakes kswapd, and ignores every zone's watermarks. */
#define GFP_SWEEP	(__GFP_MEMALLOC | __GFP_NOWARN)

/* Give up rather than push the rest of the system into the OOM killer. */
#define MIN_SPARE_PAGES	(SZ_8M >> PAGE_SHIFT)

/* Other CPUs can free blocks for ever; a request must still return. */
#define MAX_ROUNDS	16

/*
 * Not si_mem_available(): that counts "reclaimable" slab, which with a root
 * file system in memory mostly is not.
 */
static bool memory_is_short(void)
{
	long spare = global_zone_page_state(NR_FREE_PAGES) +
		     global_node_page_state(NR_ACTIVE_FILE) +
		     global_node_page_state(NR_INACTIVE_FILE);
	struct zone *zone;

	for (zone = memfrag_next_zone(NULL); zone; zone = memfrag_next_zone(zone))
		spare -= zone->_watermark[WMARK_HIGH];
	return spare < MIN_SPARE_PAGES;
}

/* Pin blocks until an allocation with @gfp fails. */
static int take_blocks(struct memfrag_pins *pins, gfp_t gfp)
{
	struct page *block;

	while (!memory_is_short()) {
		block = alloc_pages(gfp, pins->order);
		if (!block)
			return 0;
		memfrag_pin_block(pins, block);
		cond_resched();
	}
	return -ENOMEM;
}

static gfp_t pcp_list_gfp(struct zone *zone, int migratetype)
{
	gfp_t gfp = GFP_SWEEP | __GFP_THISNODE;

	if (zone_idx(zone) == gfp_zone(__GFP_DMA))
		gfp |= __GFP_DMA;
	else if (zone_idx(zone) == gfp_zone(__GFP_DMA32))
		gfp |= __GFP_DMA32;

	if (migratetype == MIGRATE_MOVABLE)
		gfp |= __GFP_MOVABLE;
	else if (migratetype == MIGRATE_RECLAIMABLE)
		gfp |= __GFP_RECLAIMABLE;
	return gfp;
}

/* Move one of this CPU's lists to @pages, as single pages. */
static void empty_pcp_list(struct zone *zone, int cpu, unsigned int order,
			   int migratetype, struct list_head *pages)
{
	/* Below its watermark the allocator may serve us from another zone. */
	int budget = data_race(per_cpu_ptr(zone->per_cpu_pageset, cpu)->count);
	struct page *block;
	unsigned int i;

	while (budget > 0 &&
	       !memfrag_pcp_list_empty(zone, cpu, order, migratetype)) {
		block = alloc_pages_node(zone_to_nid(zone),
					 pcp_list_gfp(zone, migratetype), order);
		if (!block)
			return;
		split_page(block, order);
		for (i = 0; i < 1U << order; i++)
			list_add(&block[i].lru, pages);
		budget -= 1 << order;
	}
}

/*
 * A module cannot drain the per-CPU lists. It can run on each CPU and
 * allocate what is on them, from @min_order up.
 */
static void take_pcp(struct memfrag_pins *pins, int cpu, unsigned int min_order)
{
	struct zone *zone;
	LIST_HEAD(pages);
	unsigned int o;
	int type;

	if (!memfrag_pcp_has(cpu, min_order) || memory_is_short() ||
	    set_cpus_allowed_ptr(current, cpumask_of(cpu)))
		return;

	for (zone = memfrag_next_zone(NULL); zone; zone = memfrag_next_zone(zone))
		for (o = min_order; o <= PAGE_ALLOC_COSTLY_ORDER; o++)
			for (type = 0; type < MIGRATE_PCPTYPES; type++)
				empty_pcp_list(zone, cpu, o, type, &pages);

	memfrag_pin_pages(pins, &pages);
	set_cpus_allowed_ptr(current, cpu_possible_mask);
}

/* Move the free pieces below @order to @pages: the smallest go first. */
static void take_pieces(struct zone *zone, int migratetype, unsigned int order,
			struct list_head *pages)
{
	/* Refilling a per-CPU list splits blocks, which makes new pieces. */
	long budget = data_race(raw_cpu_ptr(zone->per_cpu_pageset)->count) +
		      memfrag_pages_in_pieces(zone, order);
	/* The pieces may be all the memory there is: keep to the watermarks. */
	gfp_t gfp = pcp_list_gfp(zone, migratetype) & ~__GFP_MEMALLOC;
	struct page *page;

	while (budget-- > 0 && memfrag_has_piece(zone, migratetype, order) &&
	       !memory_is_short()) {
		page = alloc_pages_node(zone_to_nid(zone), gfp, 0);
		if (!page)
			return;
		list_add(&page->lru, pages);
		cond_resched();
	}
}

/**
 * memfrag_spoil_partly_free() - pin a page in each block that is partly free
 * @pins: an empty set; once whole blocks are pinned, all memory is in pieces
 *
 * The last page in use of such a block may be freed at any time, and then
 * waits on a per-CPU list, where no sweep sees a block. The next allocation
 * that fails drains those lists, and has the merged block to itself.
 */
void memfrag_spoil_partly_free(struct memfrag_pins *pins)
{
	struct zone *zone;
	LIST_HEAD(pages);
	int type, cpu;

	for (zone = memfrag_next_zone(NULL); zone; zone = memfrag_next_zone(zone))
		for (type = 0; type < MIGRATE_PCPTYPES; type++)
			take_pieces(zone, type, pins->order, &pages);

	/* The last refill left some of the pieces on a per-CPU list. */
	for_each_online_cpu(cpu)
		take_pcp(pins, cpu, 0);
	memfrag_pin_pages(pins, &pages);
}

/**
 * memfrag_sweep() - pin the blocks that are free now
 * @pins: the set to add to
 *
 * When there are none this only reads a few list heads.
 *
 * Return: 0, or -ENOMEM if too little memory is left to pin any more.
 */
int memfrag_sweep(struct memfrag_pins *pins)
{
	int cpu, err = 0;

	if (memfrag_buddy_has(pins->order))
		err = take_blocks(pins, GFP_SWEEP);

	/* What is left is in the high-atomic reserve. */
	if (!err && memfrag_buddy_has(pins->order))
		err = take_blocks(pins, GFP_SWEEP | __GFP_HIGH);

	for_each_online_cpu(cpu)
		take_pcp(pins, cpu, pins->order);
	return err;
}

/*
 * Compact and reclaim as a sleeping allocation would, so that the next one
 * has nothing to gain by it. Up to PAGE_ALLOC_COSTLY_ORDER that ends in the
 * OOM killer without __GFP_NORETRY; above, the flag would only cut it short.
 */
static gfp_t compaction_gfp(unsigned int order)
{
	gfp_t gfp = (GFP_KERNEL & ~__GFP_KSWAPD_RECLAIM) | __GFP_NOWARN;

	return order > PAGE_ALLOC_COSTLY_ORDER ? gfp : gfp | __GFP_NORETRY;
}

/**
 * memfrag_exhaust() - pin the blocks that are free or can be made free
 * @pins: the set to add to
 *
 * Return: 0 once a round has found nothing to pin and the free lists agree,
 * -ENOMEM as memfrag_sweep(), or -EBUSY if blocks keep coming.
 */
int memfrag_exhaust(struct memfrag_pins *pins)
{
	unsigned long before;
	int round, cpu, err;

	for (round = 0; round < MAX_ROUNDS; round++) {
		err = memfrag_sweep(pins);
		if (err)
			return err;

		/* A cached page may be all that keeps a block from merging. */
		for_each_online_cpu(cpu)
			take_pcp(pins, cpu, 0);

		memfrag_hold_movable(pins);

		before = pins->count;
		err = take_blocks(pins, compaction_gfp(pins->order));
		if (err)
			return err;

		if (pins->count == before && memfrag_exhausted(pins->order))
			return 0;
	}
	return -EBUSY;
}

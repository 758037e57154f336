// SPDX-License-Identifier: GPL-2.0
/* The fragmenter, judged by what the page allocator then does. */
#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/iopoll.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "memfrag.h"

#define SWEEP_TIMEOUT_US	(10 * USEC_PER_SEC)
#define MAX_ATTEMPTS		5

struct order_case {
	const char *name;
	unsigned int order;
};

static const struct order_case order_cases[] = {
	{ "order 1", 1 },
	{ "order 2", 2 },
	{ "order 3, the last on per-CPU lists", PAGE_ALLOC_COSTLY_ORDER },
	{ "order 4", 4 },
	{ "order 5", 5 },
	{ "the largest order", MAX_PAGE_ORDER },
};

KUNIT_ARRAY_PARAM_DESC(order, order_cases, name);

static struct memfrag_state snapshot(void)
{
	struct memfrag_state state;

	memfrag_get_state(&state);
	return state;
}

static bool can_allocate(gfp_t gfp, unsigned int order)
{
	struct page *page = alloc_pages(gfp | __GFP_NOWARN, order);

	if (page)
		__free_pages(page, order);
	return page;
}

/* Try every way to a block that does not end in the OOM killer. */
static long any_allocation_succeeds(void *arg)
{
	unsigned int order = *(unsigned int *)arg;

	return can_allocate(GFP_ATOMIC, order) ||
	       can_allocate(GFP_NOWAIT | __GFP_MEMALLOC, order) ||
	       can_allocate(GFP_NOWAIT | __GFP_MOVABLE, order) ||
	       can_allocate(GFP_NOWAIT | __GFP_RECLAIMABLE, order) ||
	       can_allocate(order > PAGE_ALLOC_COSTLY_ORDER ? GFP_KERNEL :
			    GFP_KERNEL | __GFP_NORETRY, order);
}

/*
 * The rest of the system may free a block between the fragmenter's proof and
 * ours, but not every time.
 */
static bool is_denied_on(struct kunit *test, int cpu, unsigned int order)
{
	int attempt;

	for (attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
		KUNIT_ASSERT_EQ(test, memfrag_set_order(order), 0);
		if (snapshot().exhausted &&
		    !work_on_cpu(cpu, any_allocation_succeeds, &order))
			return true;
		kunit_info(test, "attempt %d: a block came free\n", attempt);
	}
	return false;
}

/* Free pages, those on per-CPU lists included. */
static long free_pages_now(void)
{
	long pages = global_zone_page_state(NR_FREE_PAGES);
	struct zone *zone;
	int nid, i, cpu;

	for_each_online_node(nid) {
		for (i = 0; i < MAX_NR_ZONES; i++) {
			zone = &NODE_DATA(nid)->node_zones[i];
			if (!populated_zone(zone))
				continue;
			for_each_online_cpu(cpu)
				pages += READ_ONCE(per_cpu_ptr(zone->per_cpu_pageset,
							       cpu)->count);
		}
	}
	return pages;
}

static void denies_the_order_on_every_cpu(struct kunit *test)
{
	unsigned int order = ((const struct order_case *)test->param_value)->order;
	struct memfrag_state state;
	int cpu;

	KUNIT_ASSERT_TRUE(test, can_allocate(GFP_KERNEL, order));
	for_each_online_cpu(cpu)
		KUNIT_EXPECT_TRUE_MSG(test, is_denied_on(test, cpu, order),
				      "on CPU %d", cpu);

	/* It takes no more than it must, and leaves the next order down. */
	state = snapshot();
	KUNIT_EXPECT_EQ(test, state.order, order);
	KUNIT_EXPECT_GT(test, state.pinned_pages, 0);
	KUNIT_EXPECT_LE(test, state.pinned_pages, get_num_physpages() >> order);
	KUNIT_EXPECT_TRUE(test, can_allocate(GFP_NOWAIT, order - 1));

	KUNIT_ASSERT_EQ(test, memfrag_set_order(0), 0);
	KUNIT_EXPECT_TRUE(test, can_allocate(GFP_KERNEL, order));
}

static void takes_blocks_that_are_freed_later(struct kunit *test)
{
	unsigned int order = ((const struct order_case *)test->param_value)->order;
	struct memfrag_state before, now;
	struct page *blocks[4];
	unsigned long sweeps;
	int i, err;

	for (i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = alloc_pages(GFP_KERNEL, order);
	err = memfrag_set_order(order);
	before = snapshot();

	for (i = 0; i < ARRAY_SIZE(blocks); i++) {
		/* Two large frees in a row would flush the per-CPU lists. */
		can_allocate(GFP_KERNEL, 0);
		if (blocks[i])
			__free_pages(blocks[i], order);
		else
			err = -ENOMEM;
	}
	KUNIT_ASSERT_EQ(test, err, 0);

	/* The next sweep must do it, not the lists' own slow decay. */
	sweeps = snapshot().sweeps;
	err = read_poll_timeout(snapshot, now, now.sweeps > sweeps, USEC_PER_MSEC,
				SWEEP_TIMEOUT_US, false);
	KUNIT_ASSERT_EQ(test, err, 0);

	/* Somebody else may have been quicker to one of them. */
	KUNIT_EXPECT_GE(test, now.late_blocks - before.late_blocks,
			ARRAY_SIZE(blocks) - 1);
}

static void spoils_blocks_that_are_partly_free(struct kunit *test)
{
	const unsigned int order = 4, nr_blocks = 256;
	unsigned long pinned;
	struct page **kept;
	int i, err;

	kept = kunit_kcalloc(test, nr_blocks, sizeof(*kept), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, kept);
	for (i = 0; i < nr_blocks; i++) {
		kept[i] = alloc_pages(GFP_KERNEL, order);
		if (!kept[i])
			break;
		/* This frees all but the first page. */
		get_page(kept[i]);
		__free_pages(kept[i], order);
	}
	KUNIT_EXPECT_EQ(test, i, nr_blocks);

	err = memfrag_set_order(order);
	pinned = snapshot().pinned_pages;
	while (i--)
		__free_page(kept[i]);
	KUNIT_ASSERT_EQ(test, err, 0);

	/* Whatever could merge now is found by the next proof. */
	KUNIT_ASSERT_EQ(test, memfrag_set_order(order), 0);
	KUNIT_EXPECT_LT(test, snapshot().pinned_pages - pinned, nr_blocks / 16);
}

static void gives_back_what_it_pinned(struct kunit *test)
{
	long before = free_pages_now(), pinned, slack;

	KUNIT_ASSERT_EQ(test, memfrag_set_order(3), 0);
	pinned = snapshot().pinned_pages;

	/* For the rest of the system, and for drift in the counters. */
	slack = pinned / 8;
	KUNIT_EXPECT_LT(test, abs(before - pinned - free_pages_now()), slack);

	KUNIT_ASSERT_EQ(test, memfrag_set_order(0), 0);
	KUNIT_EXPECT_GT(test, free_pages_now(), before - slack);
	KUNIT_EXPECT_EQ(test, snapshot().order, 0);
	KUNIT_EXPECT_EQ(test, snapshot().pinned_pages, 0);
	KUNIT_EXPECT_FALSE(test, snapshot().exhausted);
}

static void moves_between_orders(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, memfrag_set_order(6), 0);
	KUNIT_ASSERT_EQ(test, memfrag_set_order(4), 0);
	KUNIT_EXPECT_FALSE(test, can_allocate(GFP_ATOMIC, 4));

	KUNIT_ASSERT_EQ(test, memfrag_set_order(6), 0);
	KUNIT_EXPECT_FALSE(test, can_allocate(GFP_ATOMIC, 6));
	KUNIT_EXPECT_TRUE(test, can_allocate(GFP_ATOMIC, 5));
}

static void bad_order_changes_nothing(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, memfrag_set_order(5), 0);
	KUNIT_EXPECT_EQ(test, memfrag_set_order(MAX_PAGE_ORDER + 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, memfrag_set_order(UINT_MAX), -EINVAL);
	KUNIT_EXPECT_EQ(test, snapshot().order, 5);
	KUNIT_EXPECT_FALSE(test, can_allocate(GFP_ATOMIC, 5));
}

/* Return: true if @hoard grew until only 6 MiB was left above the watermark. */
static bool hoard_memory(struct list_head *hoard, unsigned int order)
{
	struct page *page;
	long spare;

	do {
		page = alloc_pages(GFP_KERNEL | __GFP_COMP | __GFP_NORETRY |
				   __GFP_NOWARN, order);
		if (!page)
			return false;
		list_add(&page->lru, hoard);
		cond_resched();

		spare = global_zone_page_state(NR_FREE_PAGES) +
			global_node_page_state(NR_ACTIVE_FILE) +
			global_node_page_state(NR_INACTIVE_FILE) -
			page_zone(page)->_watermark[WMARK_HIGH];
	} while (spare >= 6 * SZ_1M >> PAGE_SHIFT);
	return true;
}

static void refuses_when_memory_is_short(struct kunit *test)
{
	struct page *page, *next;
	LIST_HEAD(hoard);

	if (hoard_memory(&hoard, 6) || hoard_memory(&hoard, 0)) {
		KUNIT_EXPECT_EQ(test, memfrag_set_order(1), -ENOMEM);
		KUNIT_EXPECT_EQ(test, snapshot().order, 0);
		KUNIT_EXPECT_EQ(test, snapshot().pinned_pages, 0);
	} else {
		kunit_mark_skipped(test, "cannot use up the available memory");
	}

	list_for_each_entry_safe(page, next, &hoard, lru) {
		list_del(&page->lru);
		put_page(page);
	}
}

static bool can_kmalloc(size_t size)
{
	void *object = kmalloc(size, GFP_ATOMIC | __GFP_NOWARN);

	kfree(object);
	return object;
}

static void takes_slab_objects_if_asked(struct kunit *test)
{
	size_t size = 2 * PAGE_SIZE;
	int attempt;

	/* Keep one, so that the cache has a slab with room in it. */
	kunit_kmalloc(test, size, GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, can_kmalloc(size));

	WRITE_ONCE(memfrag_slab, true);
	for (attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		KUNIT_ASSERT_EQ(test, memfrag_set_order(1), 0);
		if (!can_kmalloc(size))
			break;
	}
	KUNIT_EXPECT_LT(test, attempt, MAX_ATTEMPTS);

	KUNIT_ASSERT_EQ(test, memfrag_set_order(0), 0);
	KUNIT_EXPECT_EQ(test, snapshot().slab_objects, 0);
	KUNIT_EXPECT_TRUE(test, can_kmalloc(size));
}

static void release_memory(struct kunit *test)
{
	WRITE_ONCE(memfrag_slab, false);
	memfrag_set_order(0);
}

static struct kunit_case memfrag_cases[] = {
	KUNIT_CASE(gives_back_what_it_pinned),
	KUNIT_CASE_PARAM(denies_the_order_on_every_cpu, order_gen_params),
	KUNIT_CASE_PARAM(takes_blocks_that_are_freed_later, order_gen_params),
	KUNIT_CASE(spoils_blocks_that_are_partly_free),
	KUNIT_CASE(takes_slab_objects_if_asked),
	KUNIT_CASE(moves_between_orders),
	KUNIT_CASE(bad_order_changes_nothing),
	KUNIT_CASE(refuses_when_memory_is_short),
	{}
};

static struct kunit_suite memfrag_suite = {
	.name = "memfrag",
	.exit = release_memory,
	.test_cases = memfrag_cases,
};

kunit_test_suite(memfrag_suite);

MODULE_DESCRIPTION("KUnit tests for the memory fragmenter");
MODULE_LICENSE("GPL");

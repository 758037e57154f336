// SPDX-License-Identifier: GPL-2.0
/*
 * Take the free objects of the kmalloc caches that are above a page.
 *
 * Such a cache needs a block only when it grows. A driver that frees one
 * buffer for each that it allocates may thus never notice that none is left.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "internal.h"

/* Other CPUs can free objects for ever; a sweep must still end. */
#define MAX_OBJECTS_PER_CPU	4096

static void take_objects(struct memfrag_pins *pins, size_t size)
{
	struct llist_node *object;
	int i;

	for (i = 0; i < MAX_OBJECTS_PER_CPU; i++) {
		/* The high-atomic reserve could serve a driver too. */
		object = kmalloc(size, __GFP_HIGH | __GFP_NOWARN);
		if (!object)
			return;
		llist_add(object, &pins->objects);
		pins->nr_objects++;
		cond_resched();
	}
}

/**
 * memfrag_take_slab() - allocate the objects that stand in for a denied block
 * @pins: the set to add to, whose order is exhausted
 */
void memfrag_take_slab(struct memfrag_pins *pins)
{
	size_t size = PAGE_SIZE << pins->order;
	int cpu;

	/* Anything larger comes straight from the page allocator. */
	if (size > KMALLOC_MAX_CACHE_SIZE)
		return;

	for_each_online_cpu(cpu)
		if (!set_cpus_allowed_ptr(current, cpumask_of(cpu)))
			take_objects(pins, size);
	set_cpus_allowed_ptr(current, cpu_possible_mask);
}

void memfrag_release_slab(struct memfrag_pins *pins)
{
	struct llist_node *object, *next;

	llist_for_each_safe(object, next, llist_del_all(&pins->objects))
		kfree(object);
}

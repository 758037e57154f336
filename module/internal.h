/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MEMFRAG_INTERNAL_H
#define _MEMFRAG_INTERNAL_H

#include <linux/list.h>
#include <linux/llist.h>
#include <linux/mmzone.h>

/**
 * struct memfrag_pins - the pages that keep free memory from merging
 * @order: size of the blocks to spoil
 * @pages: the pinned pages, linked through page->lru
 * @count: length of @pages
 * @blocks: a bit for each aligned block, set if it has one of @pages or of @held
 * @nr_blocks: bits in @blocks
 * @held: a bit for each page frame, set if we have a reference to its folio
 * @objects: slab objects that are as large as a block
 * @nr_objects: length of @objects
 */
struct memfrag_pins {
	unsigned int order;
	struct list_head pages;
	unsigned long count;
	unsigned long *blocks;
	unsigned long nr_blocks;
	unsigned long *held;
	struct llist_head objects;
	unsigned long nr_objects;
};

/* freelist.c */
struct zone *memfrag_next_zone(struct zone *prev);
bool memfrag_buddy_has(unsigned int order);
bool memfrag_has_piece(struct zone *zone, int migratetype, unsigned int order);
unsigned long memfrag_pages_in_pieces(struct zone *zone, unsigned int order);
bool memfrag_pcp_list_empty(struct zone *zone, int cpu, unsigned int order,
			    int migratetype);
bool memfrag_pcp_has(int cpu, unsigned int order);
bool memfrag_exhausted(unsigned int order);

/* pin.c */
int memfrag_pins_init(struct memfrag_pins *pins, unsigned int order);
void memfrag_pins_release(struct memfrag_pins *pins);
void memfrag_pin_block(struct memfrag_pins *pins, struct page *block);
void memfrag_pin_pages(struct memfrag_pins *pins, struct list_head *pages);
void memfrag_hold_movable(struct memfrag_pins *pins);

/* slab.c */
void memfrag_take_slab(struct memfrag_pins *pins);
void memfrag_release_slab(struct memfrag_pins *pins);

/* sweep.c */
void memfrag_spoil_partly_free(struct memfrag_pins *pins);
int memfrag_sweep(struct memfrag_pins *pins);
int memfrag_exhaust(struct memfrag_pins *pins);

/* debugfs.c */
void memfrag_debugfs_init(void);
void memfrag_debugfs_exit(void);

#endif /* _MEMFRAG_INTERNAL_H */

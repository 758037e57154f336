// SPDX-License-Identifier: GPL-2.0
/*
 * The set of pinned pages.
 *
 * Buddy blocks are naturally aligned, so one unmovable page in each aligned
 * block of an order is the least that denies that order and all above it.
 */
#include <linux/bitmap.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/vmalloc.h>

#include "internal.h"

int memfrag_pins_init(struct memfrag_pins *pins, unsigned int order)
{
	unsigned long end_pfn = 0;
	struct zone *zone;

	for (zone = memfrag_next_zone(NULL); zone; zone = memfrag_next_zone(zone))
		end_pfn = max(end_pfn, zone_end_pfn(zone));

	pins->nr_blocks = (end_pfn >> order) + 1;
	pins->blocks = __vmalloc(bitmap_size(pins->nr_blocks),
				 GFP_KERNEL | __GFP_ZERO | __GFP_NORETRY);
	pins->held = __vmalloc(bitmap_size(pins->nr_blocks << order),
			       GFP_KERNEL | __GFP_ZERO | __GFP_NORETRY);
	if (!pins->blocks || !pins->held) {
		vfree(pins->blocks);
		vfree(pins->held);
		return -ENOMEM;
	}

	INIT_LIST_HEAD(&pins->pages);
	pins->order = order;
	return 0;
}

void memfrag_pins_release(struct memfrag_pins *pins)
{
	struct page *page, *next;
	unsigned long pfn;

	if (!pins->order)
		return;

	list_for_each_entry_safe(page, next, &pins->pages, lru) {
		list_del(&page->lru);
		__free_page(page);
		cond_resched();
	}
	for_each_set_bit(pfn, pins->held, pins->nr_blocks << pins->order) {
		folio_put(pfn_folio(pfn));
		cond_resched();
	}
	memfrag_release_slab(pins);
	vfree(pins->held);
	vfree(pins->blocks);
	memset(pins, 0, sizeof(*pins));
}

/* Take over one page, and keep it unless its block is spoilt already. */
static void pin_or_free(struct memfrag_pins *pins, struct page *page)
{
	unsigned long block = page_to_pfn(page) >> pins->order;

	/* Memory that was hot-added since has no bit. */
	if (block < pins->nr_blocks && __test_and_set_bit(block, pins->blocks)) {
		__free_page(page);
		return;
	}
	list_add(&page->lru, &pins->pages);
	pins->count++;
}

/* Take over a non-compound block of pins->order, and keep its first page. */
void memfrag_pin_block(struct memfrag_pins *pins, struct page *block)
{
	/*
	 * While the first page has another reference, __free_pages() frees
	 * only the rest, in one piece for each lower order. split_page()
	 * would have us free nearly all of memory a page at a time.
	 */
	get_page(block);
	__free_pages(block, pins->order);
	pin_or_free(pins, block);
}

/* Take over the single pages on @pages, and keep one in each new block. */
void memfrag_pin_pages(struct memfrag_pins *pins, struct list_head *pages)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, pages, lru) {
		list_del(&page->lru);
		pin_or_free(pins, page);
		cond_resched();
	}
}

static bool get_lru_folio(unsigned long pfn)
{
	struct page *page = pfn_to_online_page(pfn);
	struct folio *folio;

	if (!page)
		return false;
	folio = page_folio(page);
	if (!folio_test_lru(folio) || !folio_try_get(folio))
		return false;

	/* It may have been freed and reused before we had the reference. */
	if (page_folio(page) == folio && folio_test_lru(folio))
		return true;
	folio_put(folio);
	return false;
}

/**
 * memfrag_hold_movable() - spoil the blocks that compaction or reclaim could free
 * @pins: the set to add to
 *
 * That compaction fails now proves little: it defers itself after a failure,
 * and resumes where it left off. A reference to one page, as direct I/O would
 * take, keeps that page from being moved or freed for good.
 */
void memfrag_hold_movable(struct memfrag_pins *pins)
{
	unsigned long block, pfn;

	for_each_clear_bit(block, pins->blocks, pins->nr_blocks) {
		for (pfn = block << pins->order; pfn >> pins->order == block; pfn++) {
			if (get_lru_folio(pfn)) {
				__set_bit(pfn, pins->held);
				__set_bit(block, pins->blocks);
				break;
			}
		}
		cond_resched();
	}
}

// SPDX-License-Identifier: GPL-2.0
/*
 * memfrag: fragment physical memory at a chosen order, and keep it so.
 *
 * For test machines only. One kernel thread, "memfrag", makes every page
 * allocation, so that a trace of failed allocations can leave it out by name.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sched.h>

#include "internal.h"
#include "memfrag.h"

/*
 * A sender that gets hold of one block frees and reuses it for ever, so
 * blocks that come free later have to be taken too.
 */
#define SWEEP_INTERVAL_MS	10

static unsigned int initial_order;
module_param_named(order, initial_order, uint, 0);
MODULE_PARM_DESC(order, "Order to deny from loading on (default 0: none)");

bool memfrag_slab;
EXPORT_SYMBOL_GPL(memfrag_slab);
module_param_named(slab, memfrag_slab, bool, 0644);
MODULE_PARM_DESC(slab, "Also take kmalloc's free objects of that order (default: N)");

struct order_request {
	struct kthread_work work;
	unsigned int order;
	int err;
};

static struct kthread_delayed_work sweep_work;
static struct kthread_worker worker;
static struct task_struct *thread;

/* Only the thread writes these. The lock gives readers a consistent view. */
static DEFINE_MUTEX(state_lock);
static struct memfrag_pins pins;
static unsigned long sweeps, late_blocks;

static void schedule_sweep(void)
{
	kthread_queue_delayed_work(&worker, &sweep_work,
				   msecs_to_jiffies(SWEEP_INTERVAL_MS));
}

static void sweep_fn(struct kthread_work *work)
{
	unsigned long before;

	guard(mutex)(&state_lock);
	if (!pins.order)
		return;

	before = pins.count;
	if (memfrag_sweep(&pins))
		pr_warn_ratelimited("too little memory left to deny order %u\n",
				    pins.order);
	if (READ_ONCE(memfrag_slab))
		memfrag_take_slab(&pins);
	late_blocks += pins.count - before;
	sweeps++;
	schedule_sweep();
}

static void release(void)
{
	memfrag_pins_release(&pins);
	sweeps = 0;
	late_blocks = 0;
}

static void set_order_fn(struct kthread_work *work)
{
	struct order_request *req = container_of(work, typeof(*req), work);

	guard(mutex)(&state_lock);
	if (req->order != pins.order) {
		release();
		if (req->order)
			req->err = memfrag_pins_init(&pins, req->order);
		if (pins.order)
			memfrag_spoil_partly_free(&pins);
	}
	if (!pins.order)
		return;

	req->err = memfrag_exhaust(&pins);
	if (req->err) {
		release();
		return;
	}
	if (READ_ONCE(memfrag_slab))
		memfrag_take_slab(&pins);
	sweeps++;
	schedule_sweep();
}

/**
 * memfrag_set_order() - deny an order, or stop doing so
 * @order: 1 to MAX_PAGE_ORDER, or 0 to release every pinned page
 *
 * Sleeps until no block of @order or above is free, and compaction has failed
 * to make one. Setting the current order again keeps the pins and repeats
 * that proof.
 *
 * Return: 0, or -EINVAL for a bad @order, which changes nothing. -ENOMEM (too
 * little memory) and -EBUSY (blocks keep coming free) leave memory released.
 */
int memfrag_set_order(unsigned int order)
{
	struct order_request req = { .order = order };

	if (order > MAX_PAGE_ORDER) {
		pr_err("order %u is out of range: use 1 to %d, or 0 to release\n",
		       order, MAX_PAGE_ORDER);
		return -EINVAL;
	}

	kthread_init_work(&req.work, set_order_fn);
	kthread_queue_work(&worker, &req.work);
	kthread_flush_work(&req.work);

	if (req.err)
		pr_err("cannot exhaust order %u: %s\n", order,
		       req.err == -ENOMEM ? "too little memory is available" :
					    "blocks keep coming free");
	return req.err;
}
EXPORT_SYMBOL_GPL(memfrag_set_order);

/**
 * memfrag_get_state() - take a snapshot, waiting for a running sweep to end
 * @state: where to put it
 */
void memfrag_get_state(struct memfrag_state *state)
{
	guard(mutex)(&state_lock);
	state->order = pins.order;
	state->pinned_pages = pins.count;
	state->slab_objects = pins.nr_objects;
	state->sweeps = sweeps;
	state->late_blocks = late_blocks;
	state->exhausted = pins.order && memfrag_exhausted(pins.order);
}
EXPORT_SYMBOL_GPL(memfrag_get_state);

static void stop_thread(void)
{
	memfrag_set_order(0);
	kthread_cancel_delayed_work_sync(&sweep_work);
	kthread_stop(thread);
}

static int __init memfrag_init(void)
{
	int err;

	kthread_init_worker(&worker);
	kthread_init_delayed_work(&sweep_work, sweep_fn);
	thread = kthread_run(kthread_worker_fn, &worker, "memfrag");
	if (IS_ERR(thread))
		return PTR_ERR(thread);

	/* A busy sender must not keep the sweep from its turn. */
	set_user_nice(thread, MIN_NICE);

	err = memfrag_set_order(initial_order);
	if (err) {
		stop_thread();
		return err;
	}
	memfrag_debugfs_init();
	return 0;
}

static void __exit memfrag_exit(void)
{
	memfrag_debugfs_exit();
	stop_thread();
}

module_init(memfrag_init);
module_exit(memfrag_exit);

MODULE_DESCRIPTION("Fragment physical memory, for tests");
MODULE_LICENSE("GPL");

// SPDX-License-Identifier: GPL-2.0
/* /sys/kernel/debug/memfrag/{order,state} */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "internal.h"
#include "memfrag.h"

static struct dentry *dir;

static int order_show(struct seq_file *m, void *unused)
{
	struct memfrag_state state;

	memfrag_get_state(&state);
	seq_printf(m, "%u\n", state.order);
	return 0;
}

static ssize_t order_write(struct file *file, const char __user *ubuf,
			   size_t count, loff_t *ppos)
{
	unsigned int order;
	char buf[16] = "";
	int err;

	/* Input that is too long stays empty, and is refused below. */
	if (count < sizeof(buf) && copy_from_user(buf, ubuf, count))
		return -EFAULT;

	if (strlen(buf) != count || kstrtouint(strim(buf), 10, &order)) {
		pr_err("order must be a decimal number from 0 to %d\n",
		       MAX_PAGE_ORDER);
		return -EINVAL;
	}
	err = memfrag_set_order(order);
	return err ? err : (ssize_t)count;
}
DEFINE_SHOW_STORE_ATTRIBUTE(order);

static int state_show(struct seq_file *m, void *unused)
{
	struct memfrag_state state;

	memfrag_get_state(&state);
	seq_printf(m, "order %u\n", state.order);
	seq_printf(m, "pinned_pages %lu\n", state.pinned_pages);
	seq_printf(m, "slab_objects %lu\n", state.slab_objects);
	seq_printf(m, "sweeps %lu\n", state.sweeps);
	seq_printf(m, "late_blocks %lu\n", state.late_blocks);
	seq_printf(m, "exhausted %d\n", state.exhausted);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(state);

void memfrag_debugfs_init(void)
{
	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("order", 0600, dir, NULL, &order_fops);
	debugfs_create_file("state", 0400, dir, NULL, &state_fops);
}

void memfrag_debugfs_exit(void)
{
	debugfs_remove(dir);
}

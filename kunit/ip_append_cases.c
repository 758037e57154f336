// SPDX-License-Identifier: GPL-2.0
/*
 * ip_append_data() and ip6_append_data() on a device with a large MTU, with
 * memory really fragmented. Every table is run for both families.
 *
 * Tests named fallback_* fail on a kernel without the MTU fallback. Those
 * named unchanged_* pin down what it must leave alone, and pass on both.
 *
 * A first attempt that may sleep, of PAGE_ALLOC_COSTLY_ORDER or less, ends in
 * the OOM killer. A case whose first buffer is that small and of a denied
 * order must therefore be .atomic.
 */
#include <net/sock.h>
#include <trace/events/kmem.h>

#include "fixture.h"

/* An NFS WRITE over UDP as sunrpc sends it: header, pages, padding. */
#define NFS_WRITE	{ 148, 32768, 4 }

struct fallback_case {
	const char *name;
	struct send_spec send;
};

static const struct fallback_case fallback_cases[] = {
	{ "corked, order 5", { .order = 5, .writes = NFS_WRITE } },
	{ "corked, order 4", { .order = 4, .writes = NFS_WRITE } },
	{ "corked, order 3", { .order = 3, .writes = NFS_WRITE } },
	{ "corked, order 2", { .order = 2, .writes = NFS_WRITE } },
	{ "corked, lowest order", { .order = LOWEST_ORDER, .writes = NFS_WRITE } },
	{ "corked with UDP_CORK",
	  { .order = 4, .writes = NFS_WRITE, .cork = CORK_SOCKOPT } },
	{ "corked, odd lengths",
	  { .order = 2, .writes = { 1, 7001, 3, 777, 20001, 5, 30011 } } },
	{ "corked, fills the MTU",
	  { .order = 4, .writes = { 60000, FILLS_MTU(CAPTURE_MAX_MTU) - 60000 } } },
	{ "corked, longer than the MTU",
	  { .mtu = 40000, .order = 4, .writes = { 30000, 30000 } } },
	{ "corked, small enough to stay whole",
	  { .order = 4, .writes = { 100, 100 } } },
	{ "corked, pressure starts after the first buffer",
	  { .mtu = 33000, .order = 4, .calm_writes = 1,
	    .writes = { 30000, 20000, 15000 } } },
	/* Its last few bytes move to the next, to leave a multiple of 8. */
	{ "corked, pressure starts when the first IPv4 buffer is full",
	  { .mtu = 17007, .order = 3, .calm_writes = 1, .atomic = true,
	    .writes = { 17007 - 20 - 8, 20000, 15000 } } },
	{ "corked, pressure starts when the first IPv6 buffer is full",
	  { .mtu = 17007, .order = 3, .calm_writes = 1, .atomic = true,
	    .writes = { FILLS_MTU(17007), 20000, 15000 } } },
	{ "corked, with options",
	  { .order = 3, .writes = NFS_WRITE, .options = 8 } },
	{ "corked, GFP_ATOMIC",
	  { .order = 4, .writes = NFS_WRITE, .atomic = true } },
	{ "uncorked, order 5",
	  { .order = 5, .writes = { FILLS_MTU(CAPTURE_MAX_MTU) } } },
	{ "uncorked, order 4", { .order = 4, .writes = { 60000 } } },
	{ "uncorked, lowest order", { .order = LOWEST_ORDER, .writes = { 60001 } } },
	{ "uncorked, longer than the MTU",
	  { .mtu = 40001, .order = 3, .writes = { 65000 } } },
	{ "uncorked, checksum offload",
	  { .features = NETIF_F_HW_CSUM, .order = 4, .writes = { 60000 } } },
	{ "uncorked, jumbo frame, GFP_ATOMIC",
	  { .mtu = 9000, .order = 2, .writes = { 8900 }, .atomic = true } },
	{ "uncorked, the longest options",
	  { .order = 2, .writes = { 60000 }, .options = 40 } },
	{ "uncorked, destination options",
	  { .order = 4, .writes = { 60000 }, .options = 16, .dstopts = true } },
	{ "raw, corked", { .order = 4, .writes = NFS_WRITE, .raw = true } },
	{ "raw, uncorked", { .order = 3, .writes = { 60001 }, .raw = true } },
	{ "raw, pressure starts after the first buffer",
	  { .mtu = 33000, .order = 4, .calm_writes = 1,
	    .writes = { 30001, 20000, 15000 }, .raw = true } },
	{ "spliced, corked", { .order = 4, .writes = NFS_WRITE, .splice = true } },
	{ "spliced, uncorked", { .order = 2, .writes = { 60001 }, .splice = true } },
	{ "multicast, corked", { .order = 4, .writes = NFS_WRITE, .multicast = true } },
	{ "multicast, uncorked", { .order = 2, .writes = { 60001 }, .multicast = true } },
	{ "send buffer smaller than the datagram",
	  { .order = 4, .writes = { 60000 }, .sndbuf = SZ_8K } },
	{ "PMTUDISC_DONT",
	  { .order = 4, .writes = NFS_WRITE, .policy = POLICY_PMTUDISC_DONT } },
	{ "PMTUDISC_OMIT",
	  { .order = 4, .writes = NFS_WRITE, .policy = POLICY_PMTUDISC_OMIT } },
	{ "PMTUDISC_DO, fits a smaller buffer",
	  { .order = 4, .writes = { 10000, 10000 }, .policy = POLICY_PMTUDISC_DO } },
};

KUNIT_ARRAY_PARAM_DESC(fallback, fallback_cases, name);

struct unchanged_case {
	const char *name;
	struct send_spec send;
	struct {
		int err;
		unsigned int frames;
		bool df;
	} want;
};

static const struct unchanged_case unchanged_cases[] = {
	{ "no pressure, corked",
	  { .writes = NFS_WRITE },
	  { .frames = 1, .df = true } },
	{ "no pressure, UDP_CORK",
	  { .writes = NFS_WRITE, .cork = CORK_SOCKOPT },
	  { .frames = 1, .df = true } },
	{ "no pressure, fills the MTU",
	  { .writes = { FILLS_MTU(CAPTURE_MAX_MTU) } },
	  { .frames = 1, .df = true } },
	{ "no pressure, checksum offload",
	  { .features = NETIF_F_HW_CSUM, .writes = { 60000 } },
	  { .frames = 1, .df = true } },
	{ "no pressure, PMTUDISC_DONT",
	  { .writes = NFS_WRITE, .policy = POLICY_PMTUDISC_DONT },
	  { .frames = 1 } },
	{ "no pressure, longer than the MTU, with options",
	  { .mtu = 9000, .writes = NFS_WRITE, .options = 8 },
	  { .frames = 4 } },
	{ "no pressure, PMTUDISC_DO, longer than the MTU",
	  { .mtu = 9000, .writes = { 9000 }, .policy = POLICY_PMTUDISC_DO },
	  { .err = -EMSGSIZE } },
	{ "no pressure, too long for IP",
	  { .writes = { 60000, 6000 } },
	  { .err = -EMSGSIZE } },
	{ "pressure above the buffer's order",
	  { .order = 6, .writes = NFS_WRITE },
	  { .frames = 1, .df = true } },
	{ "pressure, small datagram",
	  { .order = LOWEST_ORDER, .writes = { 1000 } },
	  { .frames = 1, .df = true } },
	{ "pressure, Ethernet MTU",
	  { .mtu = 1500, .order = LOWEST_ORDER, .writes = NFS_WRITE },
	  { .frames = 23 } },
	{ "pressure, scatter-gather",
	  { .features = NETIF_F_SG, .order = 4, .writes = NFS_WRITE },
	  { .frames = 1, .df = true } },
	{ "pressure, scatter-gather, spliced",
	  { .features = NETIF_F_SG, .order = 4, .writes = NFS_WRITE, .splice = true },
	  { .frames = 1, .df = true } },
	{ "no pressure, raw",
	  { .writes = NFS_WRITE, .raw = true },
	  { .frames = 1, .df = true } },
	{ "no pressure, multicast",
	  { .writes = NFS_WRITE, .multicast = true },
	  { .frames = 1, .df = true } },
	{ "no pressure, later buffer over twice the send buffer",
	  { .mtu = 20000, .writes = { 60000 }, .sndbuf = SZ_8K },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by PMTUDISC_DO, raw",
	  { .order = 4, .writes = { 60000 }, .policy = POLICY_PMTUDISC_DO, .raw = true },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by PMTUDISC_DO, corked",
	  { .order = 4, .writes = { 40000, 100 }, .policy = POLICY_PMTUDISC_DO },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by PMTUDISC_DO, outgrows a smaller buffer",
	  { .order = 4, .writes = { 100, 40000 }, .policy = POLICY_PMTUDISC_DO },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by PMTUDISC_DO, uncorked",
	  { .order = 4, .writes = { 60000 }, .policy = POLICY_PMTUDISC_DO },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by PMTUDISC_PROBE",
	  { .order = 4, .writes = { 60000 }, .policy = POLICY_PMTUDISC_PROBE },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by PMTUDISC_INTERFACE",
	  { .order = 4, .writes = { 60000 }, .policy = POLICY_PMTUDISC_INTERFACE },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by DONTFRAG",
	  { .order = 4, .writes = { 60000 }, .policy = POLICY_DONTFRAG },
	  { .err = -ENOBUFS } },
	{ "fragmenting forbidden by UDP_SEGMENT",
	  { .order = 4, .writes = { 40000, 100 }, .gso_size = 1400 },
	  { .err = -ENOBUFS } },
};

KUNIT_ARRAY_PARAM_DESC(unchanged, unchanged_cases, name);

/* With KASAN's red zones, a slab object needs the order above its size. */
static unsigned int largest_buffer(unsigned int order)
{
	unsigned int block = PAGE_SIZE << (order - 1);

	return IS_ENABLED(CONFIG_KASAN) && block <= KMALLOC_MAX_CACHE_SIZE ? PAGE_SIZE : block;
}

static void check_fallback(struct kunit *test, int family)
{
	const struct fallback_case *c = test->param_value;
	unsigned int frames, len = send_length(&c->send);
	unsigned int block = largest_buffer(c->send.order);
	struct fixture *f = test->priv;

	frames = deliver(test, sender_open(test, cap, family, &c->send), &c->send);

	/* The fragmenter copies what is cloned, or has no room for its header. */
	if (c->send.multicast || (c->send.dstopts && family == AF_INET6))
		return;

	/* It steps down no further than the largest block left makes it. */
	if (len < block * 3 / 4)
		KUNIT_EXPECT_EQ(test, frames, 1);
	else
		KUNIT_EXPECT_GT(test, f->dgram.largest_frame, block * 3 / 4);
}

static void check_unchanged(struct kunit *test, int family)
{
	const struct unchanged_case *c = test->param_value;
	struct socket *sock = sender_open(test, cap, family, &c->send);
	struct fixture *f = test->priv;

	if (c->want.err) {
		KUNIT_EXPECT_EQ(test, sender_send(test, sock, cap, &c->send, f->payload),
				c->want.err);
		KUNIT_EXPECT_EQ(test, cap->nr_frames, 0);
		expect_accounting(test, sock->sk, 0);
		return;
	}

	KUNIT_EXPECT_EQ(test, deliver(test, sock, &c->send), c->want.frames);
	if (family == AF_INET)
		KUNIT_EXPECT_EQ(test, f->dgram.df, c->want.df);
}

/* Each datagram has its own ID, and starts again from the device's MTU. */
static void check_sequence(struct kunit *test, int family)
{
	struct send_spec spec = { .order = 3, .writes = NFS_WRITE };
	struct socket *sock = sender_open(test, cap, family, &spec);
	struct fixture *f = test->priv;
	u32 first_id;

	KUNIT_EXPECT_GT(test, deliver(test, sock, &spec), 1);
	first_id = f->dgram.id;
	KUNIT_EXPECT_GT(test, deliver(test, sock, &spec), 1);
	KUNIT_EXPECT_NE(test, f->dgram.id, first_id);

	spec.order = 0;
	KUNIT_EXPECT_EQ(test, deliver(test, sock, &spec), 1);
	if (family == AF_INET)
		KUNIT_EXPECT_TRUE(test, f->dgram.df);
}

/* A sender that would block is told so, whatever memory is like. */
static void check_full_sndbuf(struct kunit *test, int family)
{
	struct send_spec spec = { .order = 4, .writes = { 60000 }, .sndbuf = SZ_8K };
	struct socket *sock = sender_open(test, cap, family, &spec);
	struct fixture *f = test->priv;
	struct sk_buff *queued;

	queued = sock_wmalloc(sock->sk, SZ_8K, true, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, queued);
	KUNIT_EXPECT_EQ(test, sender_send(test, sock, cap, &spec, f->payload), -EAGAIN);
	KUNIT_EXPECT_EQ(test, cap->nr_frames, 0);
	consume_skb(queued);
}

static struct task_struct *watched_task;
static gfp_t first_gfp;

static void note_first_attempt(void *data, unsigned long caller, const void *ptr,
			       size_t size, size_t granted, gfp_t gfp, int node)
{
	if (current == watched_task && size > SZ_32K && !first_gfp)
		first_gfp = gfp;
}

static void stop_watching(void *unused)
{
	unregister_trace_kmalloc(note_first_attempt, NULL);
	tracepoint_synchronize_unregister();
}

/* Or a host that has only to reclaim some page cache would send fragments. */
static void check_first_attempt(struct kunit *test, int family)
{
	struct send_spec spec = { .writes = NFS_WRITE };
	struct socket *sock = sender_open(test, cap, family, &spec);

	watched_task = current;
	first_gfp = 0;
	if (register_trace_kmalloc(note_first_attempt, NULL))
		kunit_skip(test, "needs tracepoints");
	KUNIT_ASSERT_EQ(test, 0, kunit_add_action_or_reset(test, stop_watching, NULL));

	KUNIT_EXPECT_EQ(test, deliver(test, sock, &spec), 1);
	KUNIT_EXPECT_TRUE(test, (first_gfp & (GFP_KERNEL | __GFP_NORETRY)) == GFP_KERNEL);
}

static void unchanged_first_attempt_ipv4(struct kunit *test)
{
	check_first_attempt(test, AF_INET);
}

static void unchanged_first_attempt_ipv6(struct kunit *test)
{
	check_first_attempt(test, AF_INET6);
}

static void unchanged_full_sndbuf_ipv4(struct kunit *test)
{
	check_full_sndbuf(test, AF_INET);
}

static void unchanged_full_sndbuf_ipv6(struct kunit *test)
{
	check_full_sndbuf(test, AF_INET6);
}

static void fallback_ipv4(struct kunit *test)
{
	check_fallback(test, AF_INET);
}

static void fallback_ipv6(struct kunit *test)
{
	check_fallback(test, AF_INET6);
}

static void fallback_sequence_ipv4(struct kunit *test)
{
	check_sequence(test, AF_INET);
}

static void fallback_sequence_ipv6(struct kunit *test)
{
	check_sequence(test, AF_INET6);
}

static void unchanged_ipv4(struct kunit *test)
{
	check_unchanged(test, AF_INET);
}

static void unchanged_ipv6(struct kunit *test)
{
	check_unchanged(test, AF_INET6);
}

static struct kunit_case ip_append_cases[] = {
	KUNIT_CASE_PARAM(unchanged_ipv4, unchanged_gen_params),
	KUNIT_CASE_PARAM(unchanged_ipv6, unchanged_gen_params),
	KUNIT_CASE_PARAM(fallback_ipv4, fallback_gen_params),
	KUNIT_CASE_PARAM(fallback_ipv6, fallback_gen_params),
	KUNIT_CASE(fallback_sequence_ipv4),
	KUNIT_CASE(fallback_sequence_ipv6),
	KUNIT_CASE(unchanged_first_attempt_ipv4),
	KUNIT_CASE(unchanged_first_attempt_ipv6),
	KUNIT_CASE(unchanged_full_sndbuf_ipv4),
	KUNIT_CASE(unchanged_full_sndbuf_ipv6),
	{}
};

static struct kunit_suite ip_append_suite = {
	.name = "ip_append",
	FIXTURE_HOOKS,
	.test_cases = ip_append_cases,
};

kunit_test_suite(ip_append_suite);

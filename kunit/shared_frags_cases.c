// SPDX-License-Identifier: GPL-2.0
/*
 * TCP segments whose pages somebody else can write to, as from sendfile() or
 * nfsd, on a device that gathers but does not checksum. The pages are
 * overwritten while the device holds the frames.
 *
 * Tests named fallback_* fail on a kernel that can only linearize them.
 */
#include <linux/tcp.h>
#include <net/ip.h>
#include <net/ip6_checksum.h>
#include <net/tcp.h>

#include "fixture.h"
#include "memfrag.h"

#define SEQ		1000
#define DENIED_ORDER	3

/**
 * struct frags_case - one skb for dev_queue_xmit()
 * @name: for the log
 * @len: bytes of payload
 * @frag_len: bytes in each frag; 0 for a page
 * @mss: segment it at this size
 * @features: of the device, besides NETIF_F_SG
 * @calm: leave memory alone
 * @cloned: transmit a clone, as TCP does
 * @zerocopy: the owner of the pages waits for a completion
 * @managed: and the frags hold no references, as with io_uring
 * @private: nobody else can write to the pages
 */
struct frags_case {
	const char *name;
	unsigned int len;
	unsigned int frag_len;
	unsigned int mss;
	netdev_features_t features;
	bool calm;
	bool cloned;
	bool zerocopy;
	bool managed;
	bool private;
};

static const struct frags_case fallback_cases[] = {
	{ "one segment", .len = 65000 },
	{ "one segment, cloned", .len = 65000, .cloned = true },
	{ "whole pages", .len = SZ_32K },
	{ "odd frags", .len = 60001, .frag_len = 3777 },
	{ "two large frags", .len = 65000, .frag_len = SZ_32K },
	{ "zerocopy", .len = 65000, .zerocopy = true },
	{ "zerocopy, cloned", .len = 65000, .zerocopy = true, .cloned = true },
	{ "zerocopy, managed", .len = 65000, .zerocopy = true, .managed = true },
	{ "segmented", .len = 65000, .mss = 32500 },
	{ "segmented, cloned, short tail", .len = 60001, .mss = 19999, .cloned = true },
	{ "segmented, zerocopy", .len = 65000, .mss = 32500, .zerocopy = true },
};

KUNIT_ARRAY_PARAM_DESC(fallback, fallback_cases, name);

static const struct frags_case unchanged_cases[] = {
	{ "no pressure", .len = 65000, .calm = true },
	{ "no pressure, segmented", .len = 65000, .mss = 32500, .calm = true },
	{ "no pressure, zerocopy", .len = 65000, .calm = true, .zerocopy = true },
	{ "small segment", .len = 1400 },
	{ "private pages", .len = 65000, .private = true },
	{ "checksum offload", .len = 65000, .features = NETIF_F_HW_CSUM },
};

KUNIT_ARRAY_PARAM_DESC(unchanged, unchanged_cases, name);

/* Whoever lent the pages. */
struct owner {
	struct page *pages[MAX_SKB_FRAGS];
	unsigned int nr_pages;
	unsigned int frag_len;
	struct ubuf_info ubuf;
	bool copied;
};

static void owner_complete(struct sk_buff *skb, struct ubuf_info *ubuf, bool success)
{
	container_of(ubuf, struct owner, ubuf)->copied |= !success;
	refcount_dec(&ubuf->refcnt);
}

static const struct ubuf_info_ops owner_ops = { .complete = owner_complete };

static void owner_release(void *data)
{
	struct owner *owner = data;

	/* The frames refer to @owner. */
	capture_clear(cap);
	while (owner->nr_pages)
		put_page(owner->pages[--owner->nr_pages]);
}

static struct owner *owner_create(struct kunit *test, const struct frags_case *c)
{
	struct owner *owner = kunit_kzalloc(test, sizeof(*owner), GFP_KERNEL);
	struct fixture *f = test->priv;
	unsigned int offset;

	KUNIT_ASSERT_NOT_NULL(test, owner);
	KUNIT_ASSERT_EQ(test, 0, kunit_add_action_or_reset(test, owner_release, owner));
	owner->frag_len = c->frag_len ?: PAGE_SIZE;
	owner->ubuf.ops = &owner_ops;
	owner->ubuf.flags = SKBFL_ZEROCOPY_FRAG | SKBFL_DONT_ORPHAN;
	refcount_set(&owner->ubuf.refcnt, 1);

	for (offset = 0; offset < c->len; offset += owner->frag_len) {
		struct page *page = alloc_pages(GFP_KERNEL | __GFP_COMP,
						get_order(owner->frag_len));

		KUNIT_ASSERT_NOT_NULL(test, page);
		memcpy(page_address(page), f->payload + offset, owner->frag_len);
		owner->pages[owner->nr_pages++] = page;
	}
	return owner;
}

static void lend_pages(struct sk_buff *skb, struct owner *owner, const struct frags_case *c)
{
	unsigned int i, len;

	for (i = 0; i < owner->nr_pages; i++) {
		len = min(owner->frag_len, c->len - skb->len);
		if (!c->managed)
			get_page(owner->pages[i]);
		skb_add_rx_frag(skb, i, owner->pages[i], 0, len, len);
	}
	if (c->zerocopy)
		skb_zcopy_set(skb, &owner->ubuf, NULL);
	if (c->managed)
		skb_shinfo(skb)->flags |= SKBFL_MANAGED_FRAG_REFS;
	if (!c->private)
		skb_shinfo(skb)->flags |= SKBFL_SHARED_FRAG;
}

static void push_ipv4(struct sk_buff *skb, struct tcphdr *th)
{
	struct iphdr ip = {
		.version = 4,
		.ihl = 5,
		.tot_len = htons(skb->len + sizeof(ip)),
		.frag_off = htons(IP_DF),
		.ttl = 64,
		.protocol = IPPROTO_TCP,
		.saddr = CAPTURE_ADDR4(CAPTURE_LOCAL),
		.daddr = CAPTURE_ADDR4(CAPTURE_PEER),
	};

	th->check = ~tcp_v4_check(skb->len, ip.saddr, ip.daddr, 0);
	ip_send_check(&ip);
	memcpy(skb_push(skb, sizeof(ip)), &ip, sizeof(ip));
	skb->protocol = htons(ETH_P_IP);
}

static void push_ipv6(struct sk_buff *skb, struct tcphdr *th)
{
	struct ipv6hdr ip = {
		.version = 6,
		.payload_len = htons(skb->len),
		.nexthdr = IPPROTO_TCP,
		.hop_limit = 64,
	};

	ip.saddr = CAPTURE_ADDR6(CAPTURE_LOCAL);
	ip.daddr = CAPTURE_ADDR6(CAPTURE_PEER);
	th->check = ~tcp_v6_check(skb->len, &ip.saddr, &ip.daddr, 0);
	memcpy(skb_push(skb, sizeof(ip)), &ip, sizeof(ip));
	skb->protocol = htons(ETH_P_IPV6);
}

static struct sk_buff *build_segment(struct kunit *test, int family, struct owner *owner)
{
	const struct frags_case *c = test->param_value;
	struct sk_buff *skb = alloc_skb(MAX_TCP_HEADER, GFP_KERNEL);
	struct tcphdr *th;

	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb_reserve(skb, MAX_TCP_HEADER);
	lend_pages(skb, owner, c);

	th = skb_push(skb, sizeof(*th));
	*th = (struct tcphdr){ .seq = htonl(SEQ), .doff = 5, .ack = 1 };
	skb_reset_transport_header(skb);
	skb->ip_summed = CHECKSUM_PARTIAL;
	skb->csum_start = skb_headroom(skb);
	skb->csum_offset = offsetof(struct tcphdr, check);
	if (c->mss) {
		skb_shinfo(skb)->gso_size = c->mss;
		skb_shinfo(skb)->gso_segs = DIV_ROUND_UP(c->len, c->mss);
		skb_shinfo(skb)->gso_type = family == AF_INET ? SKB_GSO_TCPV4 : SKB_GSO_TCPV6;
	}

	if (family == AF_INET)
		push_ipv4(skb, th);
	else
		push_ipv6(skb, th);
	skb_reset_network_header(skb);
	skb->dev = cap->dev;
	dev_hard_header(skb, cap->dev, ntohs(skb->protocol), NULL, NULL, skb->len);
	return skb;
}

/* Return: whether the pressure held. A block that turned up is pinned, free or in a frame. */
static bool transmit(struct kunit *test, int family, struct owner *owner)
{
	const struct frags_case *c = test->param_value;
	struct memfrag_state state;
	struct sk_buff *skb;
	unsigned int i;

	sender_deny_order(test, c->calm ? 0 : DENIED_ORDER);
	skb = build_segment(test, family, owner);
	if (c->cloned) {
		struct sk_buff *clone = skb_clone(skb, GFP_KERNEL);

		KUNIT_ASSERT_NOT_NULL(test, clone);
		dev_queue_xmit(clone);
		/* The original is kept for a retransmission. */
		KUNIT_EXPECT_TRUE(test, skb_has_shared_frag(skb));
		KUNIT_EXPECT_PTR_EQ(test, skb_frag_page(skb_shinfo(skb)->frags), owner->pages[0]);
		consume_skb(skb);
	} else {
		dev_queue_xmit(skb);
	}
	memfrag_get_state(&state);
	memfrag_set_order(0);

	for (i = 0; i < cap->nr_frames; i++)
		if (cap->frames[i].buffer_size >= PAGE_SIZE << DENIED_ORDER)
			return c->calm;
	return c->calm || (state.exhausted && !state.late_blocks);
}

/* The device may read the frames at any time. They must be what was checksummed. */
static void expect_frames_immune(struct kunit *test, struct owner *owner)
{
	const struct frame *frame = cap->frames;
	struct fixture *f = test->priv;
	struct sk_buff *skb;
	unsigned int i;

	for (i = 0; i < owner->nr_pages; i++)
		memset(page_address(owner->pages[i]), 0xa5, owner->frag_len);

	skb_queue_walk(&cap->held, skb) {
		KUNIT_ASSERT_EQ(test, 0, skb_copy_bits(skb, CAPTURE_HEADER_LEN, f->dgram.data,
						       frame->len));
		KUNIT_EXPECT_EQ_MSG(test, memcmp(f->dgram.data, frame->data, frame->len), 0,
				    "the frame changed in flight");
		KUNIT_EXPECT_FALSE(test, skb_has_shared_frag(skb));
		frame++;
	}
}

static void check_frags(struct kunit *test, int family)
{
	const struct frags_case *c = test->param_value;
	bool copies = !c->private && !(c->features & NETIF_F_HW_CSUM);
	unsigned int i, mss = c->mss ?: c->len;
	struct fixture *f = test->priv;
	struct owner *owner;

	if (family == AF_INET6 && !IS_ENABLED(CONFIG_IPV6))
		kunit_skip(test, "needs CONFIG_IPV6");

	owner = owner_create(test, c);
	KUNIT_ASSERT_EQ(test, 0, capture_configure(cap, CAPTURE_MAX_MTU,
						   NETIF_F_SG | c->features));
	for (i = 1; !transmit(test, family, owner); i++) {
		if (i == SENDER_ATTEMPTS)
			kunit_skip(test, "memory did not stay fragmented");
		capture_clear(cap);
	}

	KUNIT_ASSERT_EQ(test, cap->nr_frames, DIV_ROUND_UP(c->len, mss));
	for (i = 0; i < cap->nr_frames; i++) {
		reassemble(test, cap, i, 1, family, &f->dgram);
		expect_tcp(test, &f->dgram, SEQ + i * mss, f->payload + i * mss,
			   min(mss, c->len - i * mss));
	}
	if (copies)
		expect_frames_immune(test, owner);
	else
		KUNIT_EXPECT_PTR_EQ(test, skb_frag_page(skb_shinfo(skb_peek(&cap->held))->frags),
				    owner->pages[0]);

	capture_clear(cap);
	KUNIT_EXPECT_EQ(test, owner->copied, c->zerocopy);
	KUNIT_EXPECT_EQ(test, refcount_read(&owner->ubuf.refcnt), 1);
	for (i = 0; i < owner->nr_pages; i++)
		KUNIT_EXPECT_EQ(test, page_count(owner->pages[i]), 1);
}

static void fallback_ipv4(struct kunit *test)
{
	check_frags(test, AF_INET);
}

static void fallback_ipv6(struct kunit *test)
{
	check_frags(test, AF_INET6);
}

static void unchanged_ipv4(struct kunit *test)
{
	check_frags(test, AF_INET);
}

static void unchanged_ipv6(struct kunit *test)
{
	check_frags(test, AF_INET6);
}

static struct kunit_case shared_frags_cases[] = {
	KUNIT_CASE_PARAM(unchanged_ipv4, unchanged_gen_params),
	KUNIT_CASE_PARAM(unchanged_ipv6, unchanged_gen_params),
	KUNIT_CASE_PARAM(fallback_ipv4, fallback_gen_params),
	KUNIT_CASE_PARAM(fallback_ipv6, fallback_gen_params),
	{}
};

static struct kunit_suite shared_frags_suite = {
	.name = "shared_frags",
	FIXTURE_HOOKS,
	.test_cases = shared_frags_cases,
};

kunit_test_suite(shared_frags_suite);

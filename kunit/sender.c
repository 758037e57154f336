// SPDX-License-Identifier: GPL-2.0
#include <linux/bvec.h>
#include <linux/in.h>
#include <linux/udp.h>
#include <linux/vmalloc.h>
#include <net/ip.h>
#include <net/sock.h>

#include "memfrag.h"
#include "sender.h"

static unsigned int count_writes(const struct send_spec *spec)
{
	unsigned int n = 0;

	while (n < SENDER_MAX_WRITES && spec->writes[n])
		n++;
	return n;
}

unsigned int send_length(const struct send_spec *spec)
{
	unsigned int i, len = 0;

	for (i = 0; i < count_writes(spec); i++)
		len += spec->writes[i];
	return len;
}

/* @data is from vmalloc(). */
static int splice_pages(struct socket *sock, struct msghdr *msg, u8 *data, size_t len)
{
	struct bio_vec pages[SZ_64K / SZ_4K + 1];
	size_t done, n, nr = 0;

	for (done = 0; done < len; done += n) {
		n = min(len - done, PAGE_SIZE - offset_in_page(data + done));
		bvec_set_page(&pages[nr++], vmalloc_to_page(data + done), n,
			      offset_in_page(data + done));
	}
	iov_iter_bvec(&msg->msg_iter, ITER_SOURCE, pages, nr, len);
	msg->msg_flags |= MSG_SPLICE_PAGES;
	return sock_sendmsg(sock, msg);
}

static int write_to_peer(struct socket *sock, const struct send_spec *spec,
			 u8 *data, size_t len, int flags)
{
	__be16 port = spec->raw ? 0 : htons(SENDER_PORT);
	struct sockaddr_in6 peer6 = {
		.sin6_family = AF_INET6,
		.sin6_port = port,
		.sin6_addr = CAPTURE_ADDR6(CAPTURE_PEER),
	};
	struct sockaddr_in peer4 = {
		.sin_family = AF_INET,
		.sin_port = port,
		.sin_addr.s_addr = CAPTURE_ADDR4(CAPTURE_PEER),
	};
	bool ipv4 = sock->sk->sk_family == AF_INET;
	struct msghdr msg = {
		.msg_name = ipv4 ? (void *)&peer4 : (void *)&peer6,
		.msg_namelen = ipv4 ? sizeof(peer4) : sizeof(peer6),
		/* The device completes nothing, so a wait would never end. */
		.msg_flags = flags | MSG_DONTWAIT,
	};
	struct kvec vec = { data, len };

	if (spec->multicast) {
		peer4.sin_addr.s_addr = CAPTURE_GROUP4;
		peer6.sin6_addr = CAPTURE_GROUP6;
	}
	if (spec->splice)
		return splice_pages(sock, &msg, data, len);
	return kernel_sendmsg(sock, &msg, &vec, 1, len);
}

/* What /proc/self/fail-nth does. By default it spares allocations that may sleep. */
static void fail_nth(unsigned int n)
{
#ifdef CONFIG_FAULT_INJECTION
	WRITE_ONCE(current->fail_nth, n);
#endif
}

/* Blocks that keep coming free say nothing of the code under test. */
void sender_deny_order(struct kunit *test, unsigned int order)
{
	int attempt, err = -EBUSY;

	for (attempt = 0; attempt < SENDER_ATTEMPTS && err == -EBUSY; attempt++)
		err = memfrag_set_order(order);
	if (err == -EBUSY)
		kunit_skip(test, "memory could not be fragmented");
	KUNIT_ASSERT_EQ(test, 0, err);
}

static int send_once(struct kunit *test, struct socket *sock,
		     const struct send_spec *spec, u8 *payload)
{
	unsigned int i, nr_writes = count_writes(spec);
	bool sockopt = spec->cork == CORK_SOCKOPT;
	int ret = 0;

	if (sockopt)
		KUNIT_ASSERT_EQ(test, 0, sender_set_int(sock, SOL_UDP, UDP_CORK, 1));

	for (i = 0; i < nr_writes && ret >= 0; i++) {
		bool more = !sockopt && i + 1 < nr_writes;

		if (i == spec->calm_writes) {
			sender_deny_order(test, spec->order);
			fail_nth(spec->fail_nth);
		}

		ret = write_to_peer(sock, spec, payload, spec->writes[i],
				    more ? MSG_MORE : 0);
		if (ret >= 0)
			KUNIT_ASSERT_EQ_MSG(test, ret, spec->writes[i], "short write");
		payload += spec->writes[i];
	}
	fail_nth(0);

	if (sockopt)
		KUNIT_ASSERT_EQ(test, 0, sender_set_int(sock, SOL_UDP, UDP_CORK, 0));
	return min(ret, 0);
}

/*
 * A block of the denied order that turned up during the send is now free,
 * pinned by a sweep, or under one of the held frames.
 */
static bool pressure_held(const struct capture *cap,
			  const struct send_spec *spec, int err)
{
	/* Up to this size a buffer can come from a slab that already exists. */
	size_t limit = max_t(size_t, PAGE_SIZE << (spec->order - 1),
			     KMALLOC_MAX_CACHE_SIZE);
	struct memfrag_state state;
	unsigned int i, calm = 0;

	/* A send that fails frees the buffer that its calm writes were given. */
	if (spec->calm_writes && err == -ENOBUFS)
		return true;

	/* That buffer, and any that they overflowed into, predate the pressure. */
	if (spec->calm_writes)
		calm = spec->writes[0] > FILLS_MTU(cap->dev->mtu) ? 2 : 1;
	for (i = calm; i < cap->nr_frames; i++)
		if (cap->frames[i].buffer_size > limit)
			return false;

	memfrag_get_state(&state);
	return state.exhausted && !state.late_blocks;
}

/**
 * sender_send() - send @payload as one datagram
 * @test: skipped if memory cannot be kept fragmented for one whole send
 * @sock: from sender_open()
 * @cap: is cleared, and then holds the frames
 * @spec: how to send
 * @payload: send_length() bytes from vmalloc()
 *
 * Memory is released again before this returns.
 *
 * Return: 0, or the error of the first write that failed.
 */
int sender_send(struct kunit *test, struct socket *sock, struct capture *cap,
		const struct send_spec *spec, u8 *payload)
{
	int attempt, err;
	bool held;

	KUNIT_ASSERT_EQ(test, 0, capture_configure(cap, spec->mtu ?: CAPTURE_MAX_MTU,
						   spec->features));

	for (attempt = 1; attempt <= SENDER_ATTEMPTS; attempt++) {
		capture_clear(cap);
		err = send_once(test, sock, spec, payload);
		held = !spec->order || pressure_held(cap, spec, err);
		memfrag_set_order(0);
		if (held)
			return err;
		kunit_info(test, "attempt %d: a block of order %u came free\n",
			   attempt, spec->order);
	}
	kunit_skip(test, "memory did not stay fragmented");
	return err;
}

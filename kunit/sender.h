/* SPDX-License-Identifier: GPL-2.0 */
/* Send one datagram to the capture device's peer, with memory fragmented. */
#ifndef _KUNIT_SENDER_H
#define _KUNIT_SENDER_H

#include <kunit/test.h>
#include <linux/net.h>

#include "capture.h"

/* The longest payload that IPv6, and so IPv4 too, sends whole at that MTU. */
#define FILLS_MTU(mtu)	((mtu) - 40 - 8)

#define SENDER_PORT		2049
#define SENDER_RAW_PROTOCOL	253	/* for experiments, RFC 3692 */
#define SENDER_MAX_WRITES	8
/* Anything in the system may free a block while we send, but seldom twice. */
#define SENDER_ATTEMPTS		5

enum send_cork {
	CORK_MSG_MORE,		/* MSG_MORE on every write but the last */
	CORK_SOCKOPT,		/* UDP_CORK around the writes */
};

enum send_policy {
	POLICY_DEFAULT,
	POLICY_PMTUDISC_DONT,
	POLICY_PMTUDISC_DO,
	POLICY_PMTUDISC_PROBE,
	POLICY_PMTUDISC_INTERFACE,
	POLICY_PMTUDISC_OMIT,
	POLICY_DONTFRAG,	/* IPV6_DONTFRAG; for IPv4, IP_PMTUDISC_DO */
};

/**
 * struct send_spec - how to send a datagram
 * @mtu: of the device; 0 for CAPTURE_MAX_MTU
 * @features: of the device
 * @order: the order that memfrag denies; 0 to leave memory alone
 * @calm_writes: writes made before memory is fragmented
 * @writes: bytes in each write, up to the first 0
 * @cork: how the writes are joined
 * @policy: what the socket says about fragmenting
 * @gso_size: UDP_SEGMENT
 * @sndbuf: sk_sndbuf; 0 for the default
 * @fail_nth: which allocation of the writes fails, counting from 1; needs @atomic
 * @options: bytes of IPv4 options or IPv6 hop-by-hop header; a multiple of 8
 * @dstopts: on IPv6, make that a destination options header
 * @atomic: the socket allocates with GFP_ATOMIC
 * @raw: a raw socket instead of UDP
 * @splice: pass pages, with MSG_SPLICE_PAGES
 * @multicast: send to a group that the socket has joined, so that it loops back
 */
struct send_spec {
	unsigned int mtu;
	netdev_features_t features;
	unsigned int order;
	unsigned int calm_writes;
	unsigned int writes[SENDER_MAX_WRITES];
	enum send_cork cork;
	enum send_policy policy;
	int gso_size;
	int sndbuf;
	unsigned int fail_nth;
	unsigned int options;
	bool dstopts;
	bool atomic;
	bool raw;
	bool splice;
	bool multicast;
};

unsigned int send_length(const struct send_spec *spec);
struct socket *sender_open(struct kunit *test, struct capture *cap, int family,
			   const struct send_spec *spec);
int sender_set_int(struct socket *sock, int level, int name, int value);
void sender_deny_order(struct kunit *test, unsigned int order);
int sender_send(struct kunit *test, struct socket *sock, struct capture *cap,
		const struct send_spec *spec, u8 *payload);

#endif /* _KUNIT_SENDER_H */

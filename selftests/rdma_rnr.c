// SPDX-License-Identifier: GPL-2.0
/*
 * A peer that posts its receive late, as one does whose CPU is busy.
 *
 *   rdma_rnr receive ADDRESS
 *   rdma_rnr send ADDRESS
 *
 * The sender connects once for each rnr_retry_count, and sends as soon as RDMA
 * CM reports the connection established. The receiver spins before it posts a
 * receive. Only 7, which means "for ever", outlasts that. The sender prints TAP.
 */
#include <errno.h>
#include <error.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>

#define PORT		"18516"
#define FOR_EVER	7
/* 10.24 ms between tries. RDMA CM's own 655 ms would only make the test slow. */
#define RNR_TIMER	20
#define LATE_SECONDS	2.0
#define LIMIT_SECONDS	30.0
#define MESSAGE		"after the receive"

static double now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec + ts.tv_nsec / 1e9;
}

static void check(int failed, const char *what)
{
	if (failed)
		error(1, errno, "%s", what);
}

static struct rdma_cm_id *endpoint(const char *address, int flags)
{
	struct rdma_addrinfo hints = { .ai_flags = flags, .ai_port_space = RDMA_PS_TCP };
	struct ibv_qp_init_attr attr = {
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.sq_sig_all = 1,
	};
	struct rdma_addrinfo *info;
	struct rdma_cm_id *id;

	check(rdma_getaddrinfo(address, PORT, &hints, &info), "rdma_getaddrinfo");
	check(rdma_create_ep(&id, info, NULL, &attr), "rdma_create_ep");
	rdma_freeaddrinfo(info);
	return id;
}

static struct ibv_wc await_completion(struct ibv_cq *cq)
{
	double deadline = now() + LIMIT_SECONDS;
	struct ibv_wc wc;
	int found;

	while (!(found = ibv_poll_cq(cq, 1, &wc))) {
		if (now() > deadline)
			error(1, 0, "no completion");
		usleep(1000);
	}
	check(found < 0, "ibv_poll_cq");
	return wc;
}

/* Once connected, the only event to come is the peer's disconnection. */
static bool peer_left(struct rdma_cm_id *id, int milliseconds)
{
	struct pollfd event = { .fd = id->channel->fd, .events = POLLIN };

	return poll(&event, 1, milliseconds) > 0;
}

static void receive_late(struct rdma_cm_id *listener)
{
	struct ibv_qp_attr timer = { .min_rnr_timer = RNR_TIMER };
	struct rdma_conn_param param = { };
	char buffer[sizeof(MESSAGE)] = "";
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	double until;

	check(rdma_get_request(listener, &id), "rdma_get_request");
	mr = rdma_reg_msgs(id, buffer, sizeof(buffer));
	check(!mr, "rdma_reg_msgs");
	/* The count that binds a sender is the one that its peer gives. */
	param.rnr_retry_count = id->event->param.conn.rnr_retry_count;
	check(rdma_accept(id, &param), "rdma_accept");
	errno = ibv_modify_qp(id->qp, &timer, IBV_QP_MIN_RNR_TIMER);
	check(errno, "ibv_modify_qp");

	for (until = now() + LATE_SECONDS; now() < until && !peer_left(id, 0);)
		;
	if (!peer_left(id, 0)) {
		check(rdma_post_recv(id, NULL, buffer, sizeof(buffer), mr), "rdma_post_recv");
		if (await_completion(id->recv_cq).status || strcmp(buffer, MESSAGE))
			error(1, 0, "the message did not arrive whole");
		peer_left(id, LIMIT_SECONDS * 1000);
	}
	rdma_disconnect(id);
	rdma_dereg_mr(mr);
	rdma_destroy_ep(id);
}

/* The receiver may not be listening yet. */
static struct rdma_cm_id *connect_with(const char *address, int count)
{
	struct rdma_conn_param param = { .retry_count = 7, .rnr_retry_count = count };
	double deadline = now() + LIMIT_SECONDS;

	for (;;) {
		struct rdma_cm_id *id = endpoint(address, 0);

		if (!rdma_connect(id, &param))
			return id;
		check(errno != ECONNREFUSED || now() > deadline, "rdma_connect");
		rdma_destroy_ep(id);
		usleep(50000);
	}
}

static bool send_at_once(const char *address, int count)
{
	enum ibv_wc_status wanted = count == FOR_EVER ? IBV_WC_SUCCESS : IBV_WC_RNR_RETRY_EXC_ERR;
	struct rdma_cm_id *id = connect_with(address, count);
	enum ibv_wc_status status;
	char message[] = MESSAGE;
	struct ibv_mr *mr;
	double start;

	mr = rdma_reg_msgs(id, message, sizeof(message));
	check(!mr, "rdma_reg_msgs");
	start = now();
	check(rdma_post_send(id, NULL, message, sizeof(message), mr, 0), "rdma_post_send");
	status = await_completion(id->send_cq).status;
	printf("# %s, after %.2f s\n", ibv_wc_status_str(status), now() - start);
	printf("%sok %d rnr_retry_count_%d_%s\n", status == wanted ? "" : "not ", count + 1, count,
	       count == FOR_EVER ? "succeeds" : "gives_up");
	rdma_disconnect(id);
	rdma_dereg_mr(mr);
	rdma_destroy_ep(id);
	return status == wanted;
}

int main(int argc, char **argv)
{
	struct rdma_cm_id *listener;
	bool passed = true;
	int count;

	if (argc == 3 && !strcmp(argv[1], "send")) {
		printf("TAP version 13\n1..%d\n", FOR_EVER + 1);
		for (count = 0; count <= FOR_EVER; count++)
			passed &= send_at_once(argv[2], count);
		return !passed;
	}
	if (argc != 3 || strcmp(argv[1], "receive"))
		error(2, 0, "usage: rdma_rnr send|receive ADDRESS");

	listener = endpoint(argv[2], RAI_PASSIVE);
	check(rdma_listen(listener, 1), "rdma_listen");
	for (count = 0; count <= FOR_EVER; count++)
		receive_late(listener);
	rdma_destroy_ep(listener);
	return 0;
}

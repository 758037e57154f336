# SPDX-License-Identifier: GPL-2.0

CFLAGS += -Wall -Wextra -O2 $(KHDR_INCLUDES)

TEST_PROGS := icmp_fallback.sh
TEST_PROGS += memfrag_module.sh
TEST_PROGS += nfs_single_pages.sh
TEST_PROGS += rdma_rnr.sh
TEST_PROGS += rxe_link.sh
TEST_PROGS += tcp_shared_frags.sh
TEST_PROGS += udp_fallback.sh

TEST_GEN_FILES := tcp_sendfile udp_lockstep
TEST_GEN_FILES += rdma_rnr

LOCAL_HDRS += netns_socket.h

TEST_FILES := memfrag_lib.sh veth_lib.sh
TEST_INCLUDES := ../lib.sh

include ../../lib.mk
$(OUTPUT)/rdma_rnr: LDLIBS += -lrdmacm -libverbs

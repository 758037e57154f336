#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Test rnr_retry_count against a peer that posts its receive late.
#
#   rdma_rnr send ---- rxe_rnr (RoCE, on a dummy device) ---- rdma_rnr receive

# shellcheck source-path=SCRIPTDIR source=memfrag_lib.sh
source "$(dirname "$(readlink -f "$0")")/memfrag_lib.sh"

ADDRESS=192.0.2.1

# shellcheck disable=SC2317 # called by the trap
cleanup()
{
	[[ -z $receiver ]] || kill "$receiver" 2> /dev/null
	rdma link del rxe_rnr
	ip link del dummy_rnr
}

skip()
{
	ktap_print_header
	skip_all "$@"
}

((EUID == 0)) || skip "needs root"
command -v rdma > /dev/null || skip "needs rdma"
# rxe asks for crc32 by name, where it is a module at all.
modprobe -q crc32_generic
modprobe rdma_rxe || skip "needs the rdma_rxe module"
ip link add dummy_rnr up type dummy || skip "needs a dummy device"

receiver=
trap cleanup EXIT
ip address add "$ADDRESS/24" dev dummy_rnr || exit
rdma link add rxe_rnr type rxe netdev dummy_rnr || exit

"$HERE/rdma_rnr" receive "$ADDRESS" &
receiver=$!
"$HERE/rdma_rnr" send "$ADDRESS" || exit
wait "$receiver"
status=$?
receiver=
exit $status

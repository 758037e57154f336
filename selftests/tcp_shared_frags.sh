#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# sendfile() and MSG_ZEROCOPY must keep going when memory is fragmented, on a
# device with a large MTU and scatter-gather but no checksum offload.
#
# Cases named fallback_* fail on a kernel that can only linearize their pages.

# shellcheck source-path=SCRIPTDIR source=veth_lib.sh
source "$(dirname "$0")/veth_lib.sh"

# Of the sender. tx_dropped counts what could not be linearized.
statistic()
{
	ip netns exec "$NS_TX" cat "/sys/class/net/veth0/statistics/$1"
}

# transfers FAMILY ORDER MTU sendfile|zerocopy
transfers()
{
	local dropped held errors status

	ip -n "$NS_TX" link set veth0 mtu "$3" && dropped=$(statistic tx_dropped) || return 1
	memfrag_set "$2" || return "$KSFT_SKIP"

	"$HERE/tcp_sendfile" "$4" "/run/netns/$NS_TX" "/run/netns/$NS_RX" "${RX_ADDR[$1]}"
	status=$?
	held="$(memfrag_get exhausted) $(memfrag_get late_blocks)"
	memfrag_set 0

	errors=$(value_of TcpInCsumErrors <(ip netns exec "$NS_RX" nstat -asz TcpInCsumErrors))
	expect "status" $status -eq 0 &&
		expect "tx_dropped" "$(statistic tx_dropped)" -eq "$dropped" &&
		expect "checksum errors" "$errors" -eq 0 || return 1

	# With a block to linearize into, a kernel without the fix passes too.
	[[ $2 == 0 || $held == "1 0" ]] && return 0
	ktap_print_msg "exhausted, late blocks: $held"
	return "$KSFT_SKIP"
}

start_tests 8 on
# Or the receiver would trust the checksums.
ip netns exec "$NS_RX" ethtool -K veth1 rx off &> /dev/null
for ip in ipv4 ipv6; do
	run_case "${ip}_without_pressure" transfers $ip 0 65520 sendfile
	run_case "fallback_${ip}_sendfile" transfers $ip 4 65520 sendfile
	run_case "fallback_${ip}_zerocopy" transfers $ip 4 65520 zerocopy
	# GSO cuts each skb into three segments of order 3.
	run_case "fallback_${ip}_segmented" transfers $ip 3 20000 sendfile
done
ktap_finished

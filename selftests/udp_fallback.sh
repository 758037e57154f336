#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Large corked UDP datagrams must get through when memory is fragmented and
# the device needs each frame in one contiguous buffer.
#
# Cases named fallback_* fail on a kernel without the MTU fallback.

# shellcheck source-path=SCRIPTDIR source=veth_lib.sh
source "$(dirname "$0")/veth_lib.sh"

COUNT=20

# transfer FAMILY ORDER [OPTION...]: sets delivered, refused and fragmented
transfer()
{
	local family=$1 order=$2 result before
	shift 2

	before=$(fragmented_datagrams "$family") || return 1
	memfrag_set "$order" || return "$KSFT_SKIP"
	result=$("$HERE/udp_lockstep" -n "$COUNT" "$@" "/run/netns/$NS_TX" \
		 "/run/netns/$NS_RX" "${RX_ADDR[$family]}") || return 1

	memfrag_set 0
	fragmented=$(($(fragmented_datagrams "$family") - before))
	ktap_print_msg "$result fragmented $fragmented"
	read -r _ delivered _ refused <<< "$result"

	# One stray block can serve a whole run between two sweeps.
	((!order || refused || fragmented)) || return "$KSFT_SKIP"
}

goes_whole()
{
	transfer "$1" 0 && expect "delivered" "$delivered" -eq "$COUNT" &&
		expect "fragmented" "$fragmented" -eq 0
}

# No datagram is longer than the MTU, so a fragment shows that the pressure
# was felt. A block that comes free may let some through whole.
falls_back()
{
	transfer "$@" && expect "refused" "$refused" -eq 0
}

is_refused()
{
	transfer "$1" 4 -D && expect "fragmented" "$fragmented" -eq 0
}

fallbacks()
{
	counter "$1" IpExtOutAllocFallbacks Ip6OutAllocFallbacks
}

# Once a datagram, however many buffers it takes, and only under pressure.
is_counted()
{
	local before after

	before=$(fallbacks "$1") && goes_whole "$1" &&
		expect "count without pressure" "$(fallbacks "$1")" -eq "$before" &&
		falls_back "$1" 4 && after=$(fallbacks "$1") &&
		expect "count" $((after - before)) -ge "$fragmented" &&
		expect "count" $((after - before)) -le "$COUNT"
}

# falls_back_with_esp FAMILY transport|tunnel
falls_back_with_esp()
{
	local hosts="src ${TX_ADDR[$1]} dst ${RX_ADDR[$1]}" status=0 ns dir=out
	local aead="rfc4106(gcm(aes)) 0x0102030405060708090a0b0c0d0e0f1011121314 128"

	for ns in "$NS_TX" "$NS_RX"; do
		ip -n "$ns" -batch - <<-EOF || status=1
			xfrm state add $hosts proto esp spi 1 mode $2 aead $aead
			xfrm policy add $hosts dir $dir tmpl $hosts proto esp mode $2
		EOF
		dir=in
	done
	((status == 0)) && falls_back "$1" 4
	status=$?

	for ns in "$NS_TX" "$NS_RX"; do
		ip -n "$ns" -batch - <<< $'xfrm policy flush\nxfrm state flush'
	done
	return $status
}

start_tests 20 off
for ip in ipv4 ipv6; do
	run_case "${ip}_whole_without_pressure" goes_whole $ip
	run_case "fallback_${ip}_msg_more_order_4" falls_back $ip 4
	run_case "${ip}_pmtudisc_do_is_never_fragmented" is_refused $ip
	run_case "fallback_${ip}_udp_cork_order_3" falls_back $ip 3 -c
	run_case "fallback_${ip}_timestamps" falls_back $ip 4 -t
	run_case "fallback_${ip}_zerocopy" falls_back $ip 4 -z
	run_case "fallback_${ip}_esp_transport" falls_back_with_esp $ip transport
	run_case "fallback_${ip}_esp_tunnel" falls_back_with_esp $ip tunnel
	run_case "fallback_${ip}_is_counted" is_counted $ip
	run_case "${ip}_whole_after_release" goes_whole $ip
done
ktap_finished

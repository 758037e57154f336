#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Large pings, and the kernel's replies to them, must get through when memory
# is fragmented and the device has no scatter-gather. The receiving kernel
# checks their checksums, and ping their payload.
#
# Cases named fallback_* fail on a kernel without the MTU fallback.

# shellcheck source-path=SCRIPTDIR source=veth_lib.sh
source "$(dirname "$0")/veth_lib.sh"

COUNT=5

# pings FAMILY ORDER ping_socket|raw_socket|reply: sets fragmented
pings()
{
	local ns=$NS_TX peer=${RX_ADDR[$1]} groups="0 0" before output

	case $3 in
	raw_socket) groups="1 0" ;;
	reply) ns=$NS_RX peer=${TX_ADDR[$1]} ;;
	esac
	# ping uses a raw socket only if it may not have a ping socket.
	ip netns exec "$ns" sysctl -qw net.ipv4.ping_group_range="$groups" &&
		before=$(fragmented_datagrams "$1") || return 1
	memfrag_set "$2" || return "$KSFT_SKIP"

	output=$(ip netns exec "$ns" ping -n -M want -s 60000 -c $COUNT -i 0.02 -W 0.5 "$peer" 2>&1)
	memfrag_set 0
	fragmented=$(($(fragmented_datagrams "$1") - before))

	[[ $output == *" $COUNT received"* && $output != *"wrong data"* ]] && return 0
	ktap_print_msg "$(grep -m 1 'wrong data\|received' <<< "$output")"
	return 1
}

goes_whole()
{
	pings "$1" 0 ping_socket && expect "fragmented" "$fragmented" -eq 0
}

falls_back()
{
	pings "$1" 4 "$2" || return
	((fragmented)) || return "$KSFT_SKIP"
}

ping -V 2> /dev/null | grep -q iputils || skip_all "needs ping from iputils"
start_tests 8 off
for ip in ipv4 ipv6; do
	run_case "${ip}_whole_without_pressure" goes_whole $ip
	for sender in ping_socket raw_socket reply; do
		run_case "fallback_${ip}_$sender" falls_back $ip $sender
	done
done
ktap_finished

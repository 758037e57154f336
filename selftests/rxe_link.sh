#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Test rxe's InfiniBand link with opensm and IPoIB, and that RoCE still works.
#
#   netns a                                       netns b
#   192.0.2.1 (IPoIB)                             192.0.2.2 (IPoIB)
#       |                                             |
#     rxe_a, opensm                                 rxe_b, one send SGE
#       |                                             |
#    cable_a ----------------- veth --------------- cable_b
#
# rxe works in the initial namespace only. Each case builds on those before it.

# shellcheck disable=SC2317 # cases and conditions are called by name

# shellcheck source-path=SCRIPTDIR source=memfrag_lib.sh
source "$(dirname "$(readlink -f "$0")")/memfrag_lib.sh"

CASES=(
	roce_is_default
	roce_carries_data
	small_mtu_keeps_port_down
	opensm_activates_ports
	connected_mode_carries_65520
	one_send_sge_can_do_without_sg
	failed_allocations_end_no_qp
	pulled_cable_recovers
	teardown_under_load
	unloads_without_taint
)
PARAMS=/sys/module/rdma_rxe/parameters
LARGEST_PING=65492
PINGPONG_PORT=18515
LIMIT=20

declare -A ipoib
declare -A ns=([a]=rxe-a-$$ [b]=rxe-b-$$)
declare -A address=([a]=192.0.2.1 [b]=192.0.2.2)
pingers=()

# holds FILE PATTERN, without a fork
holds()
{
	local text

	# shellcheck disable=SC2053
	read -r text < "$1" && [[ $text == $2 ]]
}

# ports_show FILE PATTERN
ports_show()
{
	holds "/sys/class/infiniband/rxe_a/ports/1/$1" "$2" &&
		holds "/sys/class/infiniband/rxe_b/ports/1/$1" "$2"
}

# The sum over both ports
counter()
{
	local file=ports/1/hw_counters/$1

	echo $(($(< "/sys/class/infiniband/rxe_a/$file") +
		$(< "/sys/class/infiniband/rxe_b/$file")))
}

inside()
{
	nsenter "--net=/run/netns/${ns[$1]}" "${@:2}"
}

add_cable()
{
	ip -batch - <<-END
		link add cable_a type veth peer name cable_b
		link set cable_a addrgenmode none
		link set cable_b addrgenmode none
		link set cable_a up
		link set cable_b up
	END
}

add_adapter()
{
	rdma link add "rxe_$1" type rxe netdev "cable_$1"
}

adapters_are_gone()
{
	[[ ! -e /sys/class/infiniband/rxe_a && ! -e /sys/class/infiniband/rxe_b ]]
}

remove_cable()
{
	[[ ! -e /sys/class/net/cable_a ]] || ip link del cable_a
	await $LIMIT adapters_are_gone
}

# An IPoIB address ends in the port's GID.
find_ipoib()
{
	local gid dev mac

	read -r gid < "/sys/class/infiniband/rxe_$1/ports/1/gids/0" || return
	for dev in /sys/class/net/*/address; do
		read -r mac < "$dev"
		if [[ ${mac//:} == *"${gid//:}" ]]; then
			dev=${dev%/address}
			ipoib[$1]=${dev##*/}
			return 0
		fi
	done
	return 1
}

add_ipoib()
{
	find_ipoib "$1" || return
	echo connected > "/sys/class/net/${ipoib[$1]}/mode" || return
	ip -batch - <<-END || return
		netns add ${ns[$1]}
		link set ${ipoib[$1]} netns ${ns[$1]}
	END
	inside "$1" ip -batch - <<-END
		address add ${address[$1]}/24 dev ${ipoib[$1]}
		link set ${ipoib[$1]} addrgenmode none
		link set ${ipoib[$1]} mtu 65520 up
	END
}

# Until there is a connection, IPoIB sends datagrams, which hold 2044 bytes.
largest_ping_returns()
{
	inside a ping -q -c 1 -W 0.3 -M 'do' -s $LARGEST_PING "${address[b]}" \
		&> /dev/null
}

# start_pings FROM TO OPTION...
start_pings()
{
	nsenter "--net=/run/netns/${ns[$1]}" ping -q "${@:3}" "${address[$2]}" \
		&> /dev/null &
	pingers+=($!)
}

stop_pings()
{
	stop "${pingers[@]}"
	pingers=()
}

pingpong_listens()
{
	[[ $(ss -Hltn "sport = :$PINGPONG_PORT") ]]
}

queue_pairs()
{
	rdma resource show qp | awk '$2 ~ /^rxe_[ab]\// {
		gsub(/ [rs]q-psn [0-9]+/, ""); print
	}'
}

roce_is_default()
{
	add_cable && add_adapter a && add_adapter b &&
		ports_show link_layer Ethernet && await $LIMIT ports_show state '*ACTIVE'
}

roce_carries_data()
{
	local options=(-p "$PINGPONG_PORT" -g 1 -n 10 -s 16384 -c)
	local side server

	for side in a b; do
		echo 1 > "/proc/sys/net/ipv4/conf/cable_$side/accept_local"
	done
	ip -batch - <<-END || return
		link set lo up
		address add ${address[a]}/24 dev cable_a
		address add ${address[b]}/24 dev cable_b
	END
	await $LIMIT ports_show gids/1 '*:ffff:c000:020?' || return

	timeout $LIMIT ibv_rc_pingpong -d rxe_a "${options[@]}" > /dev/null &
	server=$!
	if await $LIMIT pingpong_listens &&
		timeout $LIMIT ibv_rc_pingpong -d rxe_b "${options[@]}" \
			127.0.0.1 > /dev/null; then
		wait $server
	else
		stop $server
		return 1
	fi
}

small_mtu_keeps_port_down()
{
	remove_cable && add_cable && echo 1 > $PARAMS/ib_mode && add_adapter a &&
		echo 1 > $PARAMS/max_send_sge && add_adapter b || return
	ports_show link_layer InfiniBand && ports_show state '*DOWN' || return

	echo 2180 > /sys/class/net/cable_a/mtu &&
		echo 2180 > /sys/class/net/cable_b/mtu &&
		await $LIMIT ports_show state '*INIT'
}

opensm_activates_ports()
{
	local guid

	ports_show state '*INIT' && ports_show lid 0x0 || return

	guid=$(< /sys/class/infiniband/rxe_a/node_guid)
	OSM_CACHE_DIR=$tmp OSM_TMP_DIR=$tmp opensm --guid "0x${guid//:}" \
		--log_file "$tmp/opensm.log" &> /dev/null &
	opensm=$!

	await $LIMIT ports_show state '*ACTIVE' && ports_show lid '0x[1-9a-f]*'
}

fragments_made()
{
	inside "$1" cat /proc/net/snmp | awk '$1 == "Ip:" {
		if (column)
			print $column
		for (i = 2; i <= NF; i++)
			if ($i == "FragCreates")
				column = i
	}'
}

connected_mode_carries_65520()
{
	modprobe ib_ipoib && add_ipoib a && add_ipoib b &&
		await $LIMIT largest_ping_returns || return

	# The request had DF set, but the reply did not.
	expect "fragments of replies" "$(fragments_made b)" -eq 0
}

one_send_sge_can_do_without_sg()
{
	ibv_devinfo -v -d rxe_b | grep -q 'max_sge:[[:space:]]*1$' &&
		inside b ethtool -K "${ipoib[b]}" sg off > /dev/null || return

	[[ $(inside a ethtool -k "${ipoib[a]}") == *"tx-scatter-gather: on"* &&
	   $(inside b ethtool -k "${ipoib[b]}") == *"tx-scatter-gather: off"* ]] &&
		! echo 0 2> /dev/null > $PARAMS/max_send_sge
}

# A request that got no skb is tried again. An ACK that got none is lost, and
# its request sent again.
both_retries_seen()
{
	(($(counter alloc_retries) > 0 && $(counter completer_retry_err) > $1))
}

failed_allocations_end_no_qp()
{
	local before resent status

	[[ -d $FAILSLAB && -e $SKB_CACHE/failslab ]] || return "$KSFT_SKIP"

	before=$(queue_pairs)
	[[ $before == *"type RC state RTS"* ]] || return
	resent=$(counter completer_retry_err)

	fail_cache "$SKB_CACHE" 25 Y

	# Slower than rxe resends, or the next ACK would cover for a lost one.
	start_pings a b -i 0.15 -s 8000
	await $LIMIT both_retries_seen "$resent"
	status=$?
	restore
	stop_pings

	((status == 0)) && await $LIMIT largest_ping_returns &&
		[[ $(queue_pairs) == "$before" ]]
}

pulled_cable_recovers()
{
	ip link set cable_a down && await $LIMIT ports_show state '*DOWN' &&
		ip link set cable_a up && await $LIMIT ports_show state '*INIT' || return

	# Without traps, opensm would notice only at its next sweep.
	kill -HUP "$opensm" && await $LIMIT ports_show state '*ACTIVE' &&
		await $LIMIT largest_ping_returns
}

received_more_than()
{
	(($(counter rcvd_pkts) > $1))
}

no_connections()
{
	[[ $(queue_pairs) != *"type RC"* ]]
}

set_ipoib()
{
	local side

	for side in "${!ipoib[@]}"; do
		inside "$side" ip link set "${ipoib[$side]}" "$1" || return
	done
}

# IPoIB gives up on sends that were in flight only after 5 s, and then destroys
# their QP. Their completions must not turn up when the interface comes back.
teardown_under_load()
{
	local status

	start_pings a b -f -l 4 -s $LARGEST_PING
	start_pings b a -f -l 4 -s $LARGEST_PING
	await $LIMIT received_more_than $(($(counter rcvd_pkts) + 1000)) && set_ipoib down
	status=$?
	stop_pings

	((status == 0)) && await $LIMIT no_connections && set_ipoib up &&
		await $LIMIT largest_ping_returns
}

# IPoIB does not wait for its connections to end before it lets go of an adapter.
stop_ipoib()
{
	set_ipoib down && ipoib=() && await $LIMIT no_connections
}

# A warning, an oops or slab corruption in any case has left a taint.
unloads_without_taint()
{
	stop_ipoib && remove_cable || return
	stop "$opensm"
	opensm=
	rmmod rdma_rxe && expect taint "$(< /proc/sys/kernel/tainted)" -eq "$taint"
}

cleanup()
{
	local side

	restore
	stop_pings
	stop_ipoib
	stop ${opensm:+"$opensm"}
	remove_cable
	for side in a b; do
		[[ ! -e /run/netns/${ns[$side]} ]] || ip netns del "${ns[$side]}"
	done
	[[ ! -d /sys/module/rdma_rxe ]] || rmmod rdma_rxe
	rm -rf "$tmp"
}

ktap_print_header

((EUID == 0)) || skip_all "needs root"
for tool in ethtool ibv_devinfo ibv_rc_pingpong ip nsenter opensm ping rdma ss; do
	command -v $tool > /dev/null || skip_all "needs $tool"
done
[[ ! -d /sys/module/rdma_rxe ]] || skip_all "rdma_rxe is already loaded"
[[ ! -e /sys/class/net/cable_a ]] || skip_all "cable_a already exists"
# rxe asks for crc32 by name, where it is a module at all.
modprobe -q crc32_generic
modprobe rdma_rxe || skip_all "needs the rdma_rxe module"

tmp=$(mktemp -d)
trap cleanup EXIT
[[ -e $PARAMS/ib_mode ]] || skip_all "rdma_rxe has no InfiniBand link"
taint=$(< /proc/sys/kernel/tainted)

ktap_set_plan ${#CASES[@]}
for name in "${CASES[@]}"; do
	$name
	case $? in
	0) ktap_test_pass "$name" ;;
	"$KSFT_SKIP") ktap_test_skip "$name" ;;
	*) ktap_test_fail "$name" ;;
	esac
done
ktap_finished

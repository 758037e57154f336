#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Helpers for tests that use the memfrag module.

HERE=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
MEMFRAG=/sys/kernel/debug/memfrag
FAILSLAB=/sys/kernel/debug/failslab
# shellcheck disable=SC2034 # for the tests
SKB_CACHE=/sys/kernel/slab/skbuff_head_cache
INJECTIONS=1000000000

# shellcheck source=/dev/null
source "$HERE/../lib.sh"
# shellcheck source=/dev/null
source "$HERE/../../kselftest/ktap_helpers.sh"

skip_all()
{
	ktap_skip_all "$@"
	exit "$KSFT_SKIP"
}

# Call before setting a trap that unloads the module: it may be in use.
memfrag_require()
{
	((EUID == 0)) || skip_all "needs root"
	[[ ! -d /sys/module/memfrag ]] || skip_all "memfrag is already loaded"
	modprobe memfrag || skip_all "needs the memfrag module"

	if [[ ! -d $MEMFRAG ]]; then
		memfrag_unload
		skip_all "needs debugfs on /sys/kernel/debug"
	fi
}

memfrag_unload()
{
	[[ ! -d /sys/module/memfrag ]] || rmmod memfrag
}

memfrag_set()
{
	echo "$1" > "$MEMFRAG/order"
}

# value_of KEY FILE, for files of "key value" lines
value_of()
{
	local key value

	while read -r key value _; do
		if [[ $key == "$1" ]]; then
			echo "$value"
			return 0
		fi
	done <<< "$(< "$2")"
	return 1
}

memfrag_get()
{
	value_of "$1" "$MEMFRAG/state"
}

# run_case NAME COMMAND...: COMMAND returns KSFT_SKIP if the pressure did not
# bite, because a block came free. That says nothing of the kernel under test.
run_case()
{
	local name=$1
	shift

	for _ in 1 2 3 4 5; do
		"$@"
		case $? in
		0) ktap_test_pass "$name" ;;
		"$KSFT_SKIP") continue ;;
		*) ktap_test_fail "$name" ;;
		esac
		return
	done
	ktap_print_msg "memory did not stay fragmented"
	ktap_test_skip "$name"
}

# expect WHAT GOT OPERATOR WANTED, with an integer operator of test(1)
expect()
{
	test "$2" "$3" "$4" && return 0
	ktap_print_msg "$1: got '$2', wanted $3 $4"
	return 1
}

# await SECONDS COMMAND...
await()
{
	slowwait "$@" && return 0
	ktap_print_msg "timed out waiting for: ${*:2}"
	return 1
}

stop()
{
	(($#)) || return 0
	kill -KILL "$@"
	wait "$@"
} 2> /dev/null

overridden=()

# Write to a file that restore() will put back.
override()
{
	overridden=("$1" "$(< "$1")" "${overridden[@]}") && echo "$2" > "$1"
}

# The last one first
restore()
{
	while ((${#overridden[@]})); do
		echo "${overridden[1]}" > "${overridden[0]}"
		overridden=("${overridden[@]:2}")
	done
}

# inject INJECTOR PERCENT SPARE_SLEEPERS, until restore()
inject()
{
	override "$1/ignore-gfp-wait" "$3"
	override "$1/verbose" 0
	override "$1/times" $INJECTIONS
	override "$1/probability" "$2"
}

# fail_cache CACHE PERCENT SPARE_SLEEPERS
fail_cache()
{
	override "$1/failslab" 1
	override $FAILSLAB/cache-filter Y
	inject $FAILSLAB "$2" "$3"
}

# has_injected INJECTOR
has_injected()
{
	(($(< "$1/times") < INJECTIONS))
}

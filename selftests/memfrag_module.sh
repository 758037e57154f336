#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The life cycle of the memfrag module, as the rest of the kernel sees it:
#
#   debugfs order --> memfrag --> page allocator --> /proc/buddyinfo
#   debugfs state <----'                             /proc/zoneinfo, vmstat

# shellcheck source-path=SCRIPTDIR source=memfrag_lib.sh
source "$(dirname "$0")/memfrag_lib.sh"

ORDER=4
BALLAST=

cleanup()
{
	memfrag_unload
	if [[ -n $BALLAST ]]; then
		umount "$BALLAST" 2> /dev/null
		rmdir "$BALLAST"
	fi
}

# Free blocks of ORDER and above, in the zones that serve kernel memory.
free_blocks()
{
	awk -v first=$((5 + ORDER)) '
		$4 ~ /^(DMA|DMA32|Normal)$/ { for (i = first; i <= NF; i++) n += $i }
		END { print n + 0 }' /proc/buddyinfo
}

# Free pages, those on per-CPU lists included.
free_pages()
{
	awk '$1 == "nr_free_pages" || $1 == "count:" { n += $2 }
	     END { print n }' /proc/zoneinfo
}

no_free_blocks()
{
	(($(free_blocks) == 0))
}

is_fragmented()
{
	expect "order" "$(memfrag_get order)" -eq "$ORDER" &&
		slowwait 5 no_free_blocks &&
		expect "exhausted" "$(memfrag_get exhausted)" -eq 1
}

is_released()
{
	expect "order" "$(< "$MEMFRAG/order")" -eq 0 &&
		expect "pinned pages" "$(memfrag_get pinned_pages)" -eq 0 &&
		expect "exhausted" "$(memfrag_get exhausted)" -eq 0 &&
		expect "free blocks" "$(free_blocks)" -gt 0
}

loads_idle()
{
	is_released
}

fragments_and_leaves_most_memory_free()
{
	local before

	before=$(free_pages)
	memfrag_set "$ORDER" && is_fragmented &&
		expect "free pages" "$(free_pages)" -gt $((before * 7 / 8))
}

holds_when_memory_is_freed()
{
	local before

	BALLAST=$(mktemp -d) && mount -t tmpfs ballast "$BALLAST" &&
		memfrag_set 0 &&
		dd if=/dev/zero of="$BALLAST/file" bs=1M count=8 2> /dev/null ||
		return 1

	memfrag_set "$ORDER" && before=$(memfrag_get pinned_pages) &&
		umount "$BALLAST" && memfrag_set "$ORDER" &&
		expect "new blocks" $(($(memfrag_get pinned_pages) - before)) -lt 8 &&
		is_fragmented
}

holds_after_compaction()
{
	local before

	# This compaction is never deferred, and must find next to nothing.
	memfrag_set "$ORDER" && before=$(memfrag_get pinned_pages) &&
		echo 1 > /proc/sys/vm/compact_memory && memfrag_set "$ORDER" &&
		expect "new blocks" $(($(memfrag_get pinned_pages) - before)) -lt 8 &&
		is_fragmented
}

refuses_bad_input()
{
	local input

	memfrag_set "$ORDER" || return 1
	for input in "" 99 -1 4x four "4 5" 4294967300 00000000000000000005; do
		if memfrag_set "$input" 2> /dev/null; then
			ktap_print_msg "accepted '$input'"
			return 1
		fi
	done
	is_fragmented
}

accepts_crlf()
{
	memfrag_set 0 && memfrag_set "$ORDER"$'\r' && is_fragmented
}

releases_on_command()
{
	memfrag_set "$ORDER" && memfrag_set 0 && is_released
}

fragments_on_load_and_releases_on_unload()
{
	memfrag_unload && modprobe memfrag order="$ORDER" && is_fragmented &&
		memfrag_unload && [[ ! -e $MEMFRAG ]] &&
		expect "free blocks" "$(free_blocks)" -gt 0
}

refuses_bad_parameter()
{
	memfrag_unload && ! modprobe memfrag order=99 2> /dev/null &&
		[[ ! -d /sys/module/memfrag && ! -e $MEMFRAG ]]
}

leaks_nothing()
{
	local before pinned

	memfrag_unload || return 1
	before=$(free_pages)
	for _ in 1 2 3; do
		modprobe memfrag order=5 && memfrag_set 3 &&
			pinned=$(memfrag_get pinned_pages) && memfrag_unload ||
			return 1
	done

	# Three rounds may lose an eighth of one round's pins to other activity.
	expect "pages lost" $((before - $(free_pages))) -lt $((pinned / 8))
}

never_woke_the_oom_killer()
{
	expect "OOM kills" "$(value_of oom_kill /proc/vmstat)" -eq "$OOM_KILLS"
}

TESTS=(
	loads_idle
	fragments_and_leaves_most_memory_free
	holds_when_memory_is_freed
	holds_after_compaction
	refuses_bad_input
	accepts_crlf
	releases_on_command
	fragments_on_load_and_releases_on_unload
	refuses_bad_parameter
	leaks_nothing
	never_woke_the_oom_killer
)

ktap_print_header
memfrag_require
trap cleanup EXIT
OOM_KILLS=$(value_of oom_kill /proc/vmstat)

ktap_set_plan ${#TESTS[@]}
for name in "${TESTS[@]}"; do
	ktap_test_result "$name" "$name"
done
ktap_finished

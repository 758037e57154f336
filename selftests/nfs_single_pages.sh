#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# NFS over loopback, while no object above a page can be allocated.
#
# Fault injection stands in for fragmentation: these allocations may sleep, so
# a real shortage would call the OOM killer rather than fail them.

# shellcheck disable=SC2317 # cases are called by name

# shellcheck source-path=SCRIPTDIR source=memfrag_lib.sh
source "$(dirname "$(readlink -f "$0")")/memfrag_lib.sh"

CASES=(
	aligned_1m_write
	fallback_unaligned_1m_write
	fallback_new_connection
	fallback_new_thread
	soft_unsent_remove_fails
	softerr_unsent_remove_fails
)
FAILPAGE=/sys/kernel/debug/fail_page_alloc
LARGE_CACHE=/sys/kernel/slab/kmalloc-8k
NFSD=/proc/fs/nfsd

# Order 1 is left to the other slab caches, or fork() could fail.
without_large_objects()
{
	fail_cache $LARGE_CACHE 100 N
	override $FAILPAGE/min-order 2
	inject $FAILPAGE 100 N
	"$@"
}

# The same, where COMMAND shows nothing unless an allocation has failed.
with_single_pages()
{
	local status

	without_large_objects "$@"
	status=$?
	has_injected "$FAILSLAB" || has_injected $FAILPAGE || status=$KSFT_SKIP
	restore
	return "$status"
}

mount_nfs()
{
	mount -t nfs -o "vers=3,nolock,addr=127.0.0.1,port=2049,mountproto=tcp,$1" \
		"127.0.0.1:$tmp/export" "$tmp/mnt"
}

unmount_nfs()
{
	! grep -q " $tmp/mnt " /proc/mounts || umount "$tmp/mnt"
}

# The writer outlives this if it is stuck, and ends once memory can be had.
write_1m_at()
{
	dd if="$tmp/data" of="$tmp/mnt/file" bs=1M seek="$1" oflag=seek_bytes \
		conv=notrunc,fsync 2> /dev/null &
	writer=$!
	await 4 has_ended $writer
}

has_ended()
{
	[[ ! -d /proc/$1 ]]
}

# check_1m_write OFFSET RUNNER
# A write to an uncached part of a file is not rounded to whole pages.
check_1m_write()
{
	local writer status

	dd if=/dev/zero of="$tmp/export/file" bs=1M count=2 2> /dev/null
	mount_nfs proto=tcp,wsize=1048576 || return
	"$2" write_1m_at "$1"
	status=$?
	restore
	wait "$writer" && unmount_nfs || return
	((status == 0)) || return $status
	tail -c +$(($1 + 1)) "$tmp/export/file" | head -c 1048576 | cmp - "$tmp/data"
}

# It asks for nothing large, so no allocation has to fail.
aligned_1m_write()
{
	check_1m_write 0 without_large_objects
}

fallback_unaligned_1m_write()
{
	check_1m_write 512 with_single_pages
}

# Sends a NULL call, and reads the record mark of its reply.
nfsd_answers()
{
	local call='\x80\0\0\x28\0\0\0\1\0\0\0\0\0\0\0\2\0\1\x86\xa3\0\0\0\3'

	{
		printf '%b' "$call" '\0\0\0\0'{,,,,} >&3 &&
			LC_ALL=C read -r -t 4 -n 1 -u 3
	} 2> /dev/null 3<> /dev/tcp/127.0.0.1/2049
}

fallback_new_connection()
{
	nfsd_answers || return "$KSFT_SKIP"
	with_single_pages nfsd_answers
}

set_threads()
{
	echo "$1" 2> /dev/null > $NFSD/threads && (($(< $NFSD/threads) == $1))
}

fallback_new_thread()
{
	with_single_pages set_threads 3
}

# Only the caller's own skbs fail. Looking the file up first leaves REMOVE as
# the one call that it has to send.
check_unsent_remove()
{
	local status

	touch "$tmp/export/kept"
	mount_nfs "proto=udp,$1,timeo=3,retrans=1,actimeo=60" || return
	touch "$tmp/mnt/warm" && rm "$tmp/mnt/warm" && ls -l "$tmp/mnt/kept" > /dev/null || return

	override "$FAILSLAB/task-filter" Y
	fail_cache "$SKB_CACHE" 100 N
	(echo 1 > /proc/self/make-it-fail && exec unlink "$tmp/mnt/kept") 2> "$tmp/error"
	status=$?
	restore

	[[ -e $tmp/export/kept ]] || return "$KSFT_SKIP"
	expect "status of unlink" $status -ne 0 && grep -qi "$2" "$tmp/error"
}

soft_unsent_remove_fails()
{
	check_unsent_remove soft 'Input/output error'
}

softerr_unsent_remove_fails()
{
	check_unsent_remove softerr 'timed out'
}

start_server()
{
	mkdir "$tmp/export" "$tmp/mnt" && mount -t tmpfs export "$tmp/export" &&
		head -c 1048576 /dev/urandom > "$tmp/data" && ip link set lo up || return

	rpcbind -f &
	daemons=($!)
	block_size=$(< $NFSD/max_block_size)
	await 20 rpcbind_listens && echo 1048576 > $NFSD/max_block_size &&
		rpc.nfsd --udp --tcp -N 4 2 || return
	exportfs -o rw,no_root_squash,no_subtree_check,fsid=1 "127.0.0.1:$tmp/export" || return
	rpc.mountd -F &
	daemons+=($!)
	await 20 mount_nfs proto=tcp 2> /dev/null && unmount_nfs
}

rpcbind_listens()
{
	: 2> /dev/null 3<> /dev/tcp/127.0.0.1/111
}

cleanup()
{
	restore
	unmount_nfs
	exportfs -u "127.0.0.1:$tmp/export"
	rpc.nfsd 0
	[[ ! ${block_size-} ]] || echo "$block_size" > $NFSD/max_block_size
	stop "${daemons[@]}"
	umount "$tmp/export"
	rm -rf "$tmp"
}

ktap_print_header

((EUID == 0)) || skip_all "needs root"
for tool in exportfs ip rpc.mountd rpc.nfsd rpcbind unlink; do
	command -v $tool > /dev/null || skip_all "needs $tool"
done
[[ -d $FAILSLAB && -d $FAILPAGE && -e $LARGE_CACHE/failslab ]] ||
	skip_all "needs fault injection for slabs and pages"
[[ -e $NFSD/threads ]] || mount -t nfsd none $NFSD || skip_all "needs nfsd"
(($(< $NFSD/threads) == 0)) || skip_all "nfsd is already running"

tmp=$(mktemp -d)
trap cleanup EXIT
start_server || ktap_exit_fail_msg "cannot start an NFS server"

ktap_set_plan ${#CASES[@]}
for name in "${CASES[@]}"; do
	run_case "$name" "$name"
	unmount_nfs
done
ktap_finished

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The static program for arm64, under QEMU's user-mode emulation; prints TAP.
set -u

project=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=../tap.bash
. "$project/scripts/tests/tap.bash"

test_the_arm64_program_writes_verifies_and_reads_a_host() {
	local fraglab=(qemu-aarch64 "$project/build/static-arm64/node/fraglab")
	make -s -C "$project" static ARCH=arm64
	exits 0 "${fraglab[@]}" write file --size 1M
	exits 0 "${fraglab[@]}" verify file
	dd if=/dev/zero of=file bs=64k seek=2 count=1 conv=notrunc
	exits 1 "${fraglab[@]}" verify file
	echo '[1.0] nfsd: page allocation failure: order:4, mode:0x20' | xz >log.xz
	"${fraglab[@]}" doctor log.xz >output || true
	says 'order 4'
}

run_tests

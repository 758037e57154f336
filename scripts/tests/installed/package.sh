#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests of what `make deb`, `make install` and `make static` give; prints TAP. The programs run as an
# ordinary user who cannot see the checkout, with the caller's cache of kernels.
set -u

project=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=../tap.bash
. "$project/scripts/tests/tap.bash"

stranger() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --map-root-user --mount sh -c \
		'mount -t tmpfs none "$0" && exec unshare --map-user=1000 --map-group=1000 "$@"' \
		"$project" "$@"
}

install_here() {
	make -s -C "$project" install PREFIX="$PWD/my prefix"
	PATH="$PWD/my prefix/bin:$PATH"
}

test_the_stranger_is_not_root_and_has_no_checkout() {
	[[ $(stranger id -u) == 1000 ]]
	exits 1 stranger test -e "$project/Makefile"
}

test_the_deb_runs_the_main_job_while_read_only() {
	dpkg-deb --field "$project"/build/fraglab_*.deb Depends >output
	says qemu-system-x86
	says gpgv
	says libre2
	dpkg-deb --extract "$project"/build/fraglab_*.deb root
	chmod -R a-w root
	trap 'chmod -R u+w root' EXIT
	exits 0 stranger root/usr/bin/fraglab run sparse-write --suite memfrag_module --trials 1
	says '^sparse-write: fixed'
	test -s results/latest/report.html
}

test_an_installation_can_be_moved() {
	install_here
	mv 'my prefix' moved
	exits 0 stranger moved/bin/fraglab nightly smoke --build-only
	exits 0 stranger moved/bin/fraglab list
	says '^sparse-write '
}

test_the_man_page_has_every_option() {
	local command option count=0
	install_here
	groff -man -Tascii -P-cbou -rLL=500n -ww 'my prefix/share/man/man1/fraglab.1' >output 2>warnings
	[[ ! -s warnings ]]
	for command in run shell nightly bisect write doctor; do
		says "^ *fraglab $command\$"
		for option in $(fraglab $command --help | grep -o -- '--[a-z-]*' | grep -vx -- --help); do
			says "$option"
			count=$((count + 1))
		done
	done
	((count > 50))
}

completes() {
	local COMP_WORDS=(fraglab "$@") COMP_CWORD=$#
	trap - ERR
	_fraglab fraglab "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
	echo "${COMPREPLY[*]}"
}

test_bash_completes_commands_options_and_scenarios() {
	install_here
	# shellcheck source=/dev/null
	. 'my prefix/share/bash-completion/completions/fraglab'
	[[ $(completes ni) == nightly ]]
	[[ $(completes run --base) == --baseline ]]
	[[ $(completes run --fresh nfsd-) == nfsd-read-stall ]]
	[[ $(completes shell --accel k) == kvm ]]
	[[ $(completes run --kernel '') == '' ]]
}

test_the_static_program_needs_no_other_file() {
	mkdir empty
	cp "$project/build/static/node/fraglab" empty
	echo '[1.0] nfsd: page allocation failure: order:4, mode:0x20' | gzip >empty/log.gz
	local fraglab=(unshare --map-root-user --root empty /fraglab)
	exits 0 "${fraglab[@]}" write file --size 1M
	exits 0 "${fraglab[@]}" verify file
	dd if=/dev/zero of=empty/file bs=64k seek=2 count=1 conv=notrunc
	exits 1 "${fraglab[@]}" verify file
	"${fraglab[@]}" scan file --json >output || true
	says '"offset": 131072, "length": 65536'
	"${fraglab[@]}" doctor log.gz >output || true
	says 'order 4'
}

test_a_terminal_gets_the_same_plain_lines() {
	install_here
	fraglab list >piped
	script -qec 'fraglab list' /dev/null | tr -d '\r' | cmp - piped
	exits 1 grep -q $'\e' piped
}

run_tests

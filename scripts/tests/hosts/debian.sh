#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `make run` from nothing in a new root of each Debian suite in HOSTS, as an ordinary user who has
# neither apt nor dpkg; prints TAP. It needs root. A host is SUITE, SUITE+llvm for LLVM=1, or
# SUITE+deb to run the package that `make deb` gives instead, with the checkout gone.
set -u

project=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=../tap.bash
. "$project/scripts/tests/tap.bash"
mirror=${FRAGLAB_MIRROR:-http://deb.debian.org}
logs=$project/build/hosts

# inside UID SCRIPT: in the checkout's copy. The mounts end with the script.
inside() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -ec 'mount --rbind /dev root/dev; mount -t proc proc root/proc; exec "$@"' sh \
		chroot --userspec="$1:$1" root env -i PATH=/usr/sbin:/usr/bin HOME=/home/user \
		FRAGLAB_MIRROR="$mirror" http_proxy="${http_proxy-}" sh -ec "cd; $2" </dev/null
}

gives_fixed() {
	local suite=${1%%+*} make='make -C fraglab' run
	[[ $1 != *+llvm* ]] || make+=' LLVM=1'
	run="$make run"
	mmdebstrap --quiet --variant=apt --include=make --aptopt='Acquire::Check-Valid-Until "false"' \
		"$suite" root "deb $mirror/debian $suite main"
	mkdir -p root/home/user/fraglab "$logs"
	git -C "$project" ls-files -z --cached --others --exclude-standard |
		tar -C "$project" --null -T - --ignore-failed-read -c | tar -C root/home/user/fraglab -x
	echo 'user:x:1000:1000::/home/user:/bin/sh' >>root/etc/passwd
	chown -R 1000:1000 root/home/user

	[[ $1 != *+deb* ]] || run="$make deb"
	exits 2 inside 1000 "$run"
	inside 0 "export DEBIAN_FRONTEND=noninteractive; $(grep '^  apt-get' output)" >/dev/null
	if [[ $1 == *+deb* ]]; then
		inside 1000 "$run"
		inside 0 'apt-get -qq install -y --no-install-recommends ./fraglab/build/*.deb; rm -r fraglab'
		run='fraglab run'
	fi
	rm root/usr/bin/{apt,dpkg}*

	SECONDS=0
	inside 1000 "$run" 2>&1 | tee "$logs/$1.log" >output
	((PIPESTATUS[0] == 0)) || { tail -n 40 output && false; }
	echo "$run took $SECONDS s" >>"$logs/$1.log"
	(($(grep -c '^[a-z-]*: fixed' output) == 3))
	exits 1 grep 'without a snapshot' "$logs/$1.log"
	[[ $1 != *+llvm* ]] || grep -q 'clang version' root/home/user/fraglab/results/latest/consoles/*/client.log
	rm -rf --one-file-system root
}

for host in ${HOSTS:?}; do
	[[ $host =~ ^[a-z+]+$ ]] || { echo "Bail out! '$host' is no suite" && exit 2; }
	eval "test_${host//+/_with_}_gives_fixed() { gives_fixed $host; }"
done
run_tests

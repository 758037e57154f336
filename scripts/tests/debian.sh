#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests of scripts/source and scripts/packages on made-up archives in a folder; prints TAP.
set -u

project=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tap.bash
. "$project/scripts/tests/tap.bash"
tested=$(grep -o '6\.12\.[0-9][^'\'']*' "$project/scripts/source")

# A copy of the scripts that trusts the key "debian". The keyring has "stranger" too.
begin() {
	local name
	export GNUPGHOME=$PWD/gnupg XDG_CACHE_HOME=$PWD/cache
	export FRAGLAB_MIRROR=file://$PWD/mirror FRAGLAB_SNAPSHOT=file://$PWD/snapshot
	mkdir -m 700 gnupg scripts
	trap 'gpgconf --kill gpg-agent' EXIT
	for name in debian stranger; do
		gpg --quiet --batch --passphrase '' --quick-generate-key $name ed25519
	done
	cp "$project"/scripts/{debian.bash,packages,source} scripts
	sed -i "s/^signers=(/&$(gpg --with-colons --list-keys debian | awk -F: '/^fpr/ { print $10 }')/" \
		scripts/debian.bash
	gpg --export | add mirror/debian bookworm debian-archive-keyring 1 usr/share/keyrings/debian-archive-keyring.gpg
}

# add SITE SUITE NAME VERSION FILE [FIELD]: a package whose one file holds stdin.
add() {
	local deb=pool/$3_$4.deb index=$1/dists/$2/main/binary-amd64/Packages
	rm -rf content
	mkdir -p "$1/pool" "${index%/*}" "content/$(dirname "$5")"
	cat >"content/$5"
	ln -s "/$5" "content/$(dirname "$5")/$3.link"
	tar -C content -czf data.tar.gz .
	ar rc "$1/$deb" data.tar.gz
	printf 'Package: %s\nVersion: %s\nFilename: %s\nSize: %s\nSHA256: %s\n%s\n\n' "$3" "$4" "$deb" \
		"$(stat -c %s "$1/$deb")" "$(sha256sum <"$1/$deb" | cut -c-64)" "${6:-Section: misc}" >>"$index"
	xz -0fk "$index"
	sign "$1" "$2" debian "$2"
}

# sign SITE SUITE KEY CODENAME
sign() {
	printf 'Codename: %s\nSHA256:\n %s 1 main/binary-amd64/Packages.xz\n' "$4" \
		"$(sha256sum <"$1/dists/$2/main/binary-amd64/Packages.xz" | cut -c-64)" |
		gpg --local-user "$3" --clearsign >"$1/dists/$2/InRelease"
}

add_source() {
	echo "$2" | add "$1" bookworm-security linux-source-6.12 "$2" usr/src/linux-source-6.12.tar.xz
}

test_packages_are_named_by_their_versions_and_fetched_once() {
	local root
	begin
	echo old | add mirror/debian bookworm one 1.9 bin/one
	echo new | add mirror/debian bookworm one 1.10 bin/one
	echo two | add mirror/debian bookworm two 1:2 lib/deep/two
	root=$(scripts/packages amd64 two one)
	[[ $(cat "$root"/{bin/one,lib/deep/two.link}) == $'new\ntwo' ]]
	[[ $(<"$root/.versions") == $'bookworm amd64\none 1.10\ntwo 1:2' ]]
	echo newer | add mirror/debian bookworm one 2 bin/one
	[[ $(XDG_CACHE_HOME=$PWD/other scripts/packages amd64 one two) != */${root##*/} ]]
	rm -r mirror
	[[ $(scripts/packages amd64 one two) == "$root" ]]
	exits 4 scripts/packages amd64 three
	says FRAGLAB_MIRROR
}

test_a_package_brings_its_dependencies_and_then_needs_no_network() {
	local root
	begin
	echo | add mirror/debian bookworm tool 1 bin/tool 'Depends: lib (>= 1) | unused, awk:any'
	echo | add mirror/debian bookworm lib 1 lib/lib 'Pre-Depends: tool'
	echo | add mirror/debian bookworm mawk 1 bin/mawk 'Provides: awk (= 1)'
	echo | add mirror/debian bookworm unused 1 bin/unused
	exits 2 scripts/packages amd64 --with-dependencies tol
	says "no package 'tol'"
	root=$(scripts/packages amd64 --with-dependencies tool)
	[[ $(<"$root/.versions") == $'bookworm amd64\nlib 1\nmawk 1\ntool 1' ]]
	rm -r mirror
	[[ $(scripts/packages amd64 --with-dependencies tool) == "$root" ]]
}

test_nothing_that_debian_did_not_sign_is_taken() {
	begin
	echo one | add mirror/debian bookworm one 1 bin/one
	sign mirror/debian bookworm stranger bookworm
	exits 4 scripts/packages amd64 one
	says 'not signed by Debian'
	sign mirror/debian bookworm debian sid
	exits 4 scripts/packages amd64 one
	says 'another release'
	sign mirror/debian bookworm debian bookworm
	echo >>mirror/debian/pool/one_1.deb
	exits 4 scripts/packages amd64 one
	says 'a package from .* is not the signed one'
	xz -9fk --check=sha256 mirror/debian/dists/bookworm/main/binary-amd64/Packages
	exits 4 scripts/packages amd64 one
	says 'the index .* is not the signed one'
	[[ ! $(find cache -name '*.deb' -o -name one) ]]
}

test_the_tested_source_is_taken_though_there_is_a_later_one() {
	begin
	add_source mirror/debian-security "$tested"
	add_source mirror/debian-security 6.12.999-1
	[[ $(cat "$(scripts/source 6.12)") == "$tested" ]]
	rm -r mirror
	[[ $(cat "$(scripts/source 6.12)") == "$tested" ]]
}

test_a_source_that_has_moved_on_comes_from_the_snapshots() {
	local day
	begin
	day=$(sed -n 's/^snapshot_day=//p' scripts/debian.bash)
	add_source mirror/debian-security 6.12.999-1
	add_source "snapshot/archive/debian-security/$day" "$tested"
	mkdir snapshot/archive/debian
	cp -r mirror/debian "snapshot/archive/debian/$day"
	[[ $(cat "$(scripts/source 6.12)") == "$tested" ]]
	rm -r mirror cache
	[[ $(cat "$(scripts/source 6.12)") == "$tested" ]]
}

test_without_the_snapshots_the_current_source_serves_and_that_is_said() {
	begin
	exits 4 scripts/source 6.12
	says 'name a source with --kernel'
	add_source mirror/debian-security 6.12.999-1
	exits 0 scripts/source 6.12
	rm -r mirror
	exits 0 scripts/source 6.12
	says 'taking linux-source-6.12_6.12.999-1.tar.xz for'
	[[ $(cat "$(scripts/source 6.12)") == 6.12.999-1 ]]
}

run_tests

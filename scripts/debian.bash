# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Verified packages from Debian's archive, on any host and without root, for source and packages.
# A signed Release names the index's hash, and the index each package's. Its age is not checked, as
# a snapshot's is always old.
set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C

# The guests' programs come from this suite, and so do the archive's public keys.
suite=bookworm
# On this day the archive had all that the project names. Debian's snapshots keep it so.
snapshot_day=20261230T000000Z
# Whatever the keyring holds, only these count: the archive and security keys of Debian 12 and 13.
signers=(
	B8B80B5B623EAB6AD8775C45B7C5D7D6350947F8 05AB90340C0C5E797F44A8C8254CF3B5AEC0A8F0
	04B54C3CDCA79751B16BC6B5225629DF75B188BD 5E04A1E3223A19A20706E20F9904613D4CCE68C6
)
mirror="${FRAGLAB_MIRROR:-http://deb.debian.org}/ARCHIVE"
snapshot="${FRAGLAB_SNAPSHOT:-http://snapshot.debian.org}/archive/ARCHIVE/$snapshot_day"

die() {
	printf '%s\n' "$*" >&2
	exit 4
}

# Sets "cache", "downloads", and "draft", which is empty, and ours until the script ends.
open_downloads() {
	local use lock
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/fraglab
	downloads=$cache/downloads
	draft=$downloads/draft
	(umask 077 && mkdir -p "$downloads")
	exec {use}>>"$cache/lock" {lock}>>"$downloads/lock"
	flock --shared "$use"
	flock "$lock"
	rm -rf "$draft"
	mkdir "$draft"
	trap 'rm -rf "$draft"' EXIT
}

# get {URL FILE}...
get() {
	local arguments=()
	for (( ; $#; )); do
		arguments+=(--url "$1" --output "$2")
		shift 2
	done
	curl --fail --fail-early --no-progress-meter --location --parallel --parallel-max 4 --retry 2 \
		--connect-timeout 20 --speed-time 60 "${arguments[@]}"
}

# stanzas INDEX NAME: "VERSION PATH SIZE SHA256" for each of its versions, the newest first.
stanzas() {
	awk -v name="$2" '$1 == name { print $2, $3, $4, $5 }' "$1" | sort -Vr
}

# get_index SITE SUITE ARCH: into $draft/SUITE-ARCH.xz, and a line a package without the .xz.
get_index() {
	local index=$draft/$2-$3
	[[ ! -f $index ]] || return 0
	get "$1/dists/$2/main/binary-$3/Packages.xz" "$index.xz" || die "$1 has no index of $2"
	xz -dc "$index.xz" | awk -F ': ' '
		/^(Package|Version|Filename|Size|SHA256): / { field[$1] = $2 }
		/^$/ { print field["Package"], field["Version"], field["Filename"], field["Size"], field["SHA256"] }
	' >"$index" || die "the index of $2 at $1 is damaged"
}

# extract DEB DIR [MEMBER]...
extract() {
	local data
	data=$(ar t "$1" | grep -x 'data\.tar\.[a-z]*') && ar x --output "$draft" "$1" "$data" &&
		tar --extract --no-same-owner --force-local --file "$draft/$data" --directory "$2" "${@:3}"
}

# get_keyring PLACE
get_keyring() {
	local site=${1/ARCHIVE/debian} path
	get_index "$site" $suite amd64
	read -r _ path _ < <(stanzas "$draft/$suite-amd64" debian-archive-keyring)
	{ get "$site/$path" "$draft/keyring.deb" &&
		extract "$draft/keyring.deb" "$draft" --to-stdout ./usr/share/keyrings/debian-archive-keyring.gpg; } \
		>"$draft/keyring.gpg" || die "$site has no keyring"
}

# verify_index SITE SUITE ARCH
verify_index() {
	local hash
	get "$1/dists/$2/InRelease" "$draft/InRelease" || die "$1 has no release $2"
	# gpgv fails if it lacks the key of any one signature.
	gpgv --homedir "$draft" --keyring "$draft/keyring.gpg" --status-fd 1 --output "$draft/Release" \
		"$draft/InRelease" >"$draft/status" 2>/dev/null || true
	awk '$2 == "VALIDSIG" { print $NF }' "$draft/status" | grep -xFf <(printf '%s\n' "${signers[@]}") >/dev/null ||
		die "the release $2 at $1 is not signed by Debian"
	grep -qxF "Codename: $2" "$draft/Release" || die "what $1 calls $2 is another release"
	read -r hash _ < <(sha256sum <"$draft/$2-$3.xz")
	grep -qE "^ $hash +[0-9]+ main/binary-$3/Packages\.xz$" "$draft/Release" ||
		die "the index of $2 at $1 is not the signed one; the mirror may be updating"
}

# watch_growth DIR BYTES: until stdin ends.
watch_growth() {
	local start=$SECONDS have
	until read -rt 15 || (($? <= 128)); do
		read -r have _ < <(du -sb "$1")
		((have > 0)) || continue
		echo "  $((100 * have / $2))% of $(($2 >> 20)) MiB, about" \
			"$(((SECONDS - start) * ($2 - have) / have)) s left: downloading" >&2
	done
}

# get_verified_index PLACE SUITE ARCH: into an empty $draft, and sets "site".
get_verified_index() {
	[[ $2 == *-security ]] && site=${1/ARCHIVE/debian-security} || site=${1/ARCHIVE/debian}
	find "$draft" -mindepth 1 -delete
	get_keyring "$1"
	get_index "$site" "$2" "$3"
	verify_index "$site" "$2" "$3"
}

# closure PLACE SUITE ARCH NAME: it and all that it depends on, or nothing if the suite lacks it.
# Of alternatives it takes the first, and for a virtual package the first that provides it.
closure() (
	local site
	get_verified_index "$@"
	xz -dc "$draft/$2-$3.xz" | awk -F ': ' -v wanted="$4" '
		function need(name, list, i) {
			sub(/^ +/, "", name)
			sub(/[ :|(].*/, "", name)
			if (!(name in depends)) name = provider[name]
			if (name == "" || seen[name]++) return
			print name
			for (i = split(depends[name], list, ","); i > 0; i--) need(list[i])
		}
		$1 == "Package" { package = $2; depends[package] = "" }
		$1 == "Depends" || $1 == "Pre-Depends" { depends[package] = depends[package] "," $2 }
		$1 == "Provides" {
			for (i = split($2, names, ", "); i > 0; i--) {
				sub(/ .*/, "", names[i])
				if (provider[names[i]] == "") provider[names[i]] = package
			}
		}
		END { need(wanted) }
	'
)

# fetch PLACE SUITE ARCH NAME[=VERSION]...: leaves each as $draft/debs/NAME_VERSION.deb, or fails.
fetch() (
	local site wanted version path size hash file files=() total=0
	rm -f "$cache/within-limit"
	get_verified_index "$@"
	mkdir "$draft/debs"
	for wanted in "${@:4}"; do
		while read -r version path size hash; do
			[[ $wanted == *=* && $version != "${wanted#*=}" ]] || break
		done < <(stanzas "$draft/$2-$3" "${wanted%=*}")
		[[ $hash ]] || die "$2 at $site has no package $wanted"
		file=${wanted%=*}_$version.deb
		files+=("$site/$path" "$draft/debs/$file")
		total=$((total + size))
		echo "$hash  $file" >>"$draft/hashes"
	done
	get "${files[@]}" | watch_growth "$draft/debs" $total || die "cannot download from $site"
	cd "$draft/debs" && sha256sum --check --quiet ../hashes >&2 && exit
	die "a package from $site is not the signed one"
)

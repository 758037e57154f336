# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A cached kernel source to patch and compile, for lint-kernel, check-patches and export.
# After open_base, $cache holds stock/ (never changed), tree/ (scratch) and the objects.
set -euo pipefail
shopt -s inherit_errexit

project=$(dirname "$(dirname "$(realpath "$0")")")

# No setting of the user's may reach a patch or a build.
unset "${!GIT_@}" "${!QUILT_@}" MAKEFLAGS MAKELEVEL MFLAGS CDPATH
export LC_ALL=C GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME='fraglab developers'
export GIT_{AUTHOR,COMMITTER}_EMAIL=fraglab@example.org

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 2
}

# open_base BASE
open_base() {
	local tarball key use
	base=$1
	[[ -f $project/patches/$base/fix/series ]] || die "patches/ has no series for '$base'"
	tarball=$("$project/scripts/source" "$base")
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/fraglab/lint/$base
	(umask 077 && mkdir -p "$cache")
	exec {lock}>"$cache/lock"
	flock "$lock"
	# Or the cache's limit could remove it.
	exec {use}>>"$cache/../../lock"
	flock --shared "$use"
	touch "$cache"
	rm -f "$cache/../../within-limit"

	key=$(stat -c '%s %Y' "$tarball")
	[[ $(cat "$cache/key" 2>/dev/null) != "$key" ]] || return 0
	echo "unpacking $tarball" >&2
	rm -rf "$cache"/{key,stock,objects-*}
	mkdir "$cache/stock"
	tar -xf "$tarball" -C "$cache/stock" --strip-components=1 --no-same-owner
	echo "$key" >"$cache/key"
}

# patches_in FOLDER...: the paths that their series files list.
patches_in() {
	local folder name
	for folder; do
		sed -E '1s/^\xef\xbb\xbf//; s/#.*//; s/^\s+|\s+$//g; /^$/d' "$folder/series" |
			while read -r name; do echo "$folder/$name"; done
	done
}

# touched_by PATCH...
touched_by() {
	sed -n 's|^+++ b/||p' "$@" | sort -u
}

# copy_stock DIR FILE...: those that exist. A git tree of a whole kernel would take a minute.
copy_stock() {
	local file
	mkdir -p "$1"
	for file in "${@:2}"; do
		[[ ! -f $cache/stock/$file ]] || (cd "$cache/stock" && cp --parents "$file" "$1")
	done
}

# import_stock DIR FILE...: the same as a git tree, tagged "base".
import_stock() {
	copy_stock "$@"
	git -C "$1" init -q -b series
	git -C "$1" add -f .
	git -C "$1" commit -q -m base
	git -C "$1" tag base
}

# Hard links are enough, because patch replaces a file and never writes into it.
fresh_tree() {
	rm -rf "$cache/tree"
	cp -al "$cache/stock" "$cache/tree"
}

apply() {
	patch -d "$cache/tree" -p1 --silent --force --fuzz=0 --no-backup-if-mismatch <"$1" ||
		die "$1 does not apply"
}

# kbuild ARGUMENT...: its output is left in $cache/log.
kbuild() {
	make -s -j"$(nproc)" --output-sync -C "$cache/tree" O="$objects" "$@" &>"$cache/log" ||
		die "make $* failed:"$'\n'"$(tail -n 40 "$cache/log")"
}

# configure NAME [OPTION]...: a fresh tree, with the guests' config and these lines after it.
configure() {
	local wanted
	objects=$cache/objects-$1
	wanted=$(
		cat "$project/qemu/guest.config"
		[[ ! -f $project/qemu/guest-$base.config ]] || cat "$project/qemu/guest-$base.config"
		printf '%s\n' "${@:2}"
	)
	fresh_tree
	if [[ $(cat "$objects/wanted" 2>/dev/null) != "$wanted" ]]; then
		kbuild tinyconfig
		echo "$wanted" >>"$objects/.config"
		kbuild olddefconfig
		echo "$wanted" >"$objects/wanted"
	fi
	kbuild modules_prepare
}

# Run outside any git tree, where checkpatch would take a tracked patch for a source file.
checkpatch() (
	cd "$cache/stock"
	scripts/checkpatch.pl --strict --quiet --show-types "$@"
)

# Only a person can sign off. 6.12's checkpatch wants an older form of Assisted-by than mainline
# does, and all ask about MAINTAINERS whenever a file is added. A tarball has no commits to look up.
check_style() {
	local report
	case $1 in
	*.patch)
		report=$(sed '/^Assisted-by: LLM$/d' "$1" |
			checkpatch --no-signoff --ignore FILE_PATH_CHANGES,UNKNOWN_COMMIT_ID -)
		;;
	*) report=$(checkpatch --file "$1") ;;
	esac || {
		printf '%s:\n%s\n' "$1" "$report"
		return 1
	}
}

# warnings FILE...: bring the objects of these C files up to date, and print what gcc, sparse
# and kernel-doc say on the way. Patches move lines, so positions are left out.
warnings() {
	local file targets=()
	for file; do
		[[ $file != *.c || ! -f $cache/tree/$file ]] || targets+=("${file%.c}.o")
	done
	((${#targets[@]})) || return 0
	kbuild W=1 C=1 "${targets[@]}"
	sed -nE "s|^$cache/tree/||; /(warning|error):/Ip" "$cache/log" | sort -u |
		sed -E 's/(:[0-9]+)+:/:/' | sort
}

# baseline FILE...: sets "known" to their warnings as they are now.
baseline() {
	local file
	for file; do
		[[ $file != *.c ]] || rm -f "$objects/${file%.c}.o"
	done
	known=$(warnings "$@")
}

# no_new_warnings WHAT FILE...
no_new_warnings() {
	local now new
	now=$(warnings "${@:2}") || exit
	new=$(comm -13 <(echo "$known") <(echo "$now"))
	[[ $new ]] || return 0
	printf 'new with %s:\n%s\n' "$1" "$new"
	return 1
}

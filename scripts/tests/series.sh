#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests of scripts/series on a made-up kernel; prints TAP. With --real, round
# trips of the series of 6.12, or of the BASE in --real=BASE, on Debian's kernel
# source. Both work on a copy of the project.
set -u

project=$(realpath "$(dirname "$0")/../..")
top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT

unset "${!GIT_@}"
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
export HOME=$top XDG_CONFIG_HOME=$top/xdg GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_{NAME=tester,EMAIL=tester@example.org}
export GIT_{AUTHOR,COMMITTER}_DATE='2020-02-02 02:02:02 +0100'

count=0
failed=0

# check NAME COMMAND...: run it in a new project; any failing step fails it.
check() {
	local status
	count=$((count + 1))
	mkdir -p "$top/$count/scripts"
	cp "$project"/scripts/{series,source,debian.bash} "$top/$count/scripts"
	(
		set -eE
		trap 'echo "line $LINENO: $BASH_COMMAND"' ERR
		cd "$top/$count"
		"${@:2}"
	) >"$top/log" 2>&1
	status=$?
	if ((status == 0)); then
		echo "ok $count - $1"
	else
		failed=$((failed + 1))
		echo "not ok $count - $1"
		sed 's/^/# /' "$top/log"
	fi
}

# Patches as a person might leave them: not in the format that export writes.
make_fixture() (
	set -e
	mkdir -p "$top/fixture/linux/net" "$top/fixture/patches/1.0/fix"
	cd "$top/fixture"
	echo 'PATCHLEVEL = 0' >linux/Makefile
	echo '/*' >linux/.gitignore
	: >linux/Kconfig
	seq 40 >linux/net/a.c
	cp -a linux "$top/author"
	cd "$top/author"
	git init -q
	git add -f .
	git commit -qm base
	sed -i 's/^20$/twenty /' net/a.c
	git commit -qam 'net: spell twenty' -m 'Café.'
	echo new >net/b.c
	git add -f net/b.c
	git commit -qm 'net: add b'
	git format-patch -q -2 -o "$top/fixture/$fix"
	cd "$top/fixture/$fix"
	printf '%s\n' '# In order.' 0*.patch >series
	echo keep >cover.txt
)

fix=patches/1.0/fix
first=0001-net-spell-twenty.patch
second=0002-net-add-b.patch

on_fixture() {
	cp -a "$top/fixture/." .
	"$@"
}

edit() { scripts/series edit 1.0 fix "${1-tree}" --kernel "${2-linux}"; }

round_trip() {
	cp -a patches before
	edit tree "$@"
	scripts/series export tree
	diff -r before patches
}

# refuses MESSAGE COMMAND...: with status 2, and the patches untouched.
refuses() {
	local status=0
	rm -rf before
	cp -a patches before
	"${@:2}" 2>stderr || status=$?
	cat stderr
	((status == 2))
	grep -qF -- "$1" stderr
	diff -r before patches
}

export_refuses() { refuses "$1" scripts/series export tree; }

change_last_commit() {
	seq 3 >>"$1/net/a.c"
	git -C "$1" commit -qa --amend --no-edit
}

test_edit_makes_a_commit_of_each_patch() {
	edit
	[[ $(git -C tree log --format=%s base..) == $'net: add b\nnet: spell twenty' ]]
	grep -qx 'twenty ' tree/net/a.c
	diff -r "$top/fixture/linux" linux
}

test_round_trip_from_a_tarball() {
	tar -czf 'the linux.tar.gz' linux
	round_trip 'the linux.tar.gz'
}

test_round_trip_when_the_kernel_has_moved() {
	sed -i '1i a later sublevel' linux/net/a.c
	round_trip
}

test_series_file_with_bom_crlf_and_blank_lines() {
	printf '\xef\xbb\xbf%s\r\n\r\n%s # why\r\n' $first $second >$fix/series
	round_trip
	[[ $(git -C tree rev-list --count base..) == 2 ]]
}

test_export_rewrites_only_what_changed() {
	edit
	change_last_commit tree
	scripts/series export tree
	cmp {"$top/fixture/",}$fix/$first
	edit again
	diff -r tree/net again/net
	cp -a patches before
	scripts/series export tree
	diff -r before patches
}

test_export_drops_and_renumbers() {
	edit
	git -C tree rebase -q --onto base HEAD^
	scripts/series export tree
	[[ $(<$fix/series) == $'# In order.\n0001-net-add-b.patch' ]]
	[[ $(cd $fix && echo *) == '0001-net-add-b.patch cover.txt series' ]]
}

test_git_configuration_has_no_say() {
	edit plain
	cat >hostile <<-EOF
		[apply]
		whitespace = fix
		[diff]
		noprefix = true
		context = 1
		[format]
		signOff = true
		subjectPrefix = RFC
		suffix = .txt
	EOF
	GIT_CONFIG_GLOBAL=$PWD/hostile edit
	diff -r plain/net tree/net
	cat hostile >>tree/.git/config
	change_last_commit plain
	change_last_commit tree
	scripts/series export plain
	mv patches expected
	cp -a "$top/fixture/patches" .
	mkdir -p xdg/git
	echo '* -diff' >xdg/git/attributes
	XDG_CONFIG_HOME=$PWD/xdg GIT_CONFIG_GLOBAL=$PWD/hostile GIT_DIFF_OPTS=-u9 \
		scripts/series export tree
	diff -r expected patches
}

test_edit_names_the_patch_that_does_not_apply() {
	echo other >linux/net/b.c
	refuses "$second does not apply" edit
	export_refuses 'in the middle of'
}

test_edit_refuses_bad_input() {
	refuses usage: scripts/series edit 1.0 fix
	refuses 'unknown option' scripts/series edit --kernal linux
	refuses 'no such series' scripts/series edit 1.0 fox tree
	refuses 'source of Linux 1.0 is not known' scripts/series edit 1.0 fix tree
	refuses 'not a kernel source tree' edit tree scripts
	refuses 'cannot unpack' edit tree linux/Makefile
	refuses 'not an empty directory' edit scripts
	refuses 'inside the kernel source' edit linux/tree
	echo gone.patch >>$fix/series
	refuses "lists 'gone.patch'" edit
	[[ $(echo tree*) == 'tree*' ]]
}

test_export_refuses_to_leave_work_out() {
	export_refuses 'not made by'
	edit
	echo new >tree/net/c.c
	export_refuses net/c.c
	mv tree/net/{c,b}.c
	echo more >>tree/net/b.c
	export_refuses 'uncommitted changes'
	git -C tree commit -qam more
	git -C tree commit -q --allow-empty -m nothing
	export_refuses 'is empty'
	git -C tree checkout -q base
	export_refuses 'no commits'
	git -C tree merge -q --no-ff -m merge fix
	export_refuses 'merge commit'
}

test_export_refuses_to_overwrite_work() {
	edit
	git -C tree commit -q --amend -m 'net: rename'
	echo mine >$fix/0002-net-rename.patch
	export_refuses 'in the way'
	echo note >>$fix/$first
	export_refuses 'has changed since'
}

test_failed_export_leaves_the_series_whole() {
	edit
	change_last_commit tree
	mkdir bin
	cat >bin/mv <<-EOF
		#!/bin/sh
		case \$2 in */new) echo 'No space left' >&2; exit 2 ;; esac
		exec $(command -v mv) "\$@"
	EOF
	chmod +x bin/mv
	PATH=$PWD/bin:$PATH export_refuses 'No space left'
}

# real BASE SERIES TARBALL. Only the files that the patches of BASE touch are
# unpacked, once: importing a whole kernel takes a minute.
real() {
	local linux=$top/linux-$1
	cp -a "$project/patches" .
	if [[ ! -d $linux ]]; then
		mkdir linux
		{
			printf '%s\n' Makefile Kconfig
			sed -n 's|^--- a/||p' patches/"$1"/*/*.patch
		} | sort -u >touched
		sed -n '\|^--- /dev/null|{n;s|^+++ b/||p}' patches/"$1"/*/*.patch | sort -u >created
		comm -23 touched created | sed 's|^|*/|' >wanted
		tar -xf "$3" -C linux --strip-components=1 \
			--wildcards --no-wildcards-match-slash -T wanted
		mv linux "$linux"
	fi
	scripts/series edit "$1" "$2" tree --kernel "$linux"
	scripts/series export tree
	diff -r "$project/patches/$1/$2" "patches/$1/$2"
}

echo 'TAP version 13'
case ${1-} in
'')
	make_fixture
	for name in $(compgen -A function test_); do
		title=${name#test_}
		check "${title//_/ }" on_fixture "$name"
	done
	;;
--real | --real=*)
	[[ $1 == *=* ]] && base=${1#*=} || base=6.12
	tarball=$("$project/scripts/source" "$base") || exit
	for folder in "$project/patches/$base"/*; do
		check "round trip of $base/${folder##*/}" real "$base" "${folder##*/}" "$tarball"
	done
	;;
*)
	echo "usage: $0 [--real[=BASE]]" >&2
	exit 2
	;;
esac
echo "1..$count"
((count > 0 && failed == 0))

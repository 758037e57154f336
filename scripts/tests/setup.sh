#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests of scripts/setup on made-up hosts whose package managers and sudo are mocks; prints TAP.
set -u

project=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tap.bash
. "$project/scripts/tests/tap.bash"

# mock NAME: the script's body comes on stdin.
mock() {
	{
		echo '#!/bin/bash'
		echo "cd '$PWD'; PATH='$PATH'"
		cat
	} >"bin/$1"
	chmod +x "bin/$1"
}

# bare_host OS_RELEASE: it has nothing, and an ordinary user. A package manager installs a package
# by making what the script's own table probes for.
bare_host() {
	local manager column=3
	mkdir -p bin root/etc has
	echo "$1" >root/etc/os-release
	ln -s "$(type -P env)" "$(type -P awk)" bin
	ln -s "$project/scripts/setup" table
	: >calls
	mock id <<<'echo 1000'
	mock sudo <<-'EOF'
		[[ $1 != -n ]] || exec test ! -e password
		echo -n 'sudo ' >>calls
		PATH=$PWD/bin exec "$@"
	EOF
	mock probe <<-'EOF'
		case $1 in
		--exists) test -e "has/$2" ;;
		-print-file-name=*) [[ ! -e has/${1#*=} ]] || echo /found ;;
		-E) test -e has/mustache.hpp ;;
		esac
	EOF
	for manager in apt-get dnf pacman; do
		mock $manager <<-EOF
			echo "$manager \$*" >>calls
			[[ ! -e broken || \$2 == update ]] || exit "\$(<broken)"
			for package; do
				awk -v name="\$package" 'NF == 5 && \$$column == name { print \$1 }' table
			done | while read -r probe; do
				[[ \$probe == *:* ]] && touch "has/\${probe##*[:|]}" || cp -n bin/probe "bin/\$probe"
			done
		EOF
		column=$((column + 1))
	done
}

setup() {
	FRAGLAB_SETUP_ROOT=$PWD/root PATH=$PWD/bin "$project/scripts/setup" "$@"
}

test_announces_then_installs_through_sudo() {
	bare_host $'ID=linuxmint\nID_LIKE="ubuntu debian"'
	exits 0 setup run
	says 'installing with apt-get, as root: g++ .* qemu-system-x86$'
	[[ $(head -n 1 calls) == 'sudo apt-get -q update' ]]
	grep -q '^sudo apt-get -q install -y --no-install-recommends g++ .* libfmt-dev' calls
	exits 1 grep -E 'opensm|rpcbind|nfs|sparse|linux-source|gmock' calls
}

test_fedora_gets_dnf_and_its_names() {
	bare_host ID=fedora
	setup run llvm
	grep -q '^sudo dnf install -y gcc-c++ .* elfutils-libelf-devel .* lld' calls
}

test_arch_gets_pacman_and_each_name_once() {
	bare_host ID=arch
	setup run
	grep -q '^sudo pacman -S --needed --noconfirm gcc cmake ninja ' calls
	exits 1 grep 'gcc .* gcc ' calls
}

test_build_needs_no_qemu() {
	bare_host ID=debian
	setup build
	grep -q cmake calls
	exits 1 grep qemu calls
}

test_root_installs_only_what_is_missing_without_sudo() {
	bare_host ID=debian
	setup lint
	mock id <<<'echo 0'
	rm bin/sparse has/libxxhash
	setup lint
	[[ $(tail -n 1 calls) == 'apt-get -q install -y --no-install-recommends libxxhash-dev sparse' ]]
}

test_a_ready_host_needs_no_package_manager_whatever_it_is() {
	bare_host ID=debian
	setup test lint
	rm bin/{apt-get,sudo}
	echo ID=gentoo >root/etc/os-release
	exits 0 setup run test lint
	[[ ! -s output ]]
	rm bin/qemu-system-x86_64
	exits 4 setup run
	says "qemu-system-x86_64 (Debian's qemu-system-x86)"
}

test_without_root_it_prints_the_one_command() {
	bare_host ID=debian
	exits 4 setup --check run
	touch password
	exits 4 setup run </dev/null
	rm bin/sudo
	exits 4 setup run
	[[ ! -s calls ]]
	PATH=$PWD/bin:$PATH bash -c "$(tail -n 1 output)"
	exits 0 setup run
}

test_an_install_that_fails_or_does_nothing_is_an_error() {
	bare_host ID=debian
	echo 100 >broken
	exits 4 setup build
	says 'this failed: sudo .*install'
	echo 0 >broken
	exits 4 setup build
	says 'still missing'
}

test_bad_usage() {
	bare_host ID=debian
	exits 2 setup
	exits 2 setup run everything
	says usage:
	[[ ! -s calls ]]
}

run_tests

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs scripts/slurm-nightly against a Slurm cluster of its own, with one node; prints TAP.
# slurmd needs root. The cluster lives in a network namespace that has only loopback.
set -u

project=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=../tap.bash
. "$project/scripts/tests/tap.bash"

if [[ ${1-} != --inside ]]; then
	exec unshare --net "$0" --inside
fi
ip link set lo up
# Slurm resolves with AI_ADDRCONFIG, for which 127.0.0.1 alone is no IPv4.
ip address add 127.0.0.2/8 dev lo

start_cluster() {
	mkdir state spool
	mungekey --create --keyfile "$PWD/munge.key"
	cat >slurm.conf <<-EOF
		ClusterName=fraglab
		SlurmctldHost=$(hostname -s)(127.0.0.1)
		AuthInfo=socket=$PWD/munge.socket
		StateSaveLocation=$PWD/state
		SlurmdSpoolDir=$PWD/spool
		SlurmctldPidFile=$PWD/slurmctld.pid
		SlurmdPidFile=$PWD/slurmd.pid
		ProctrackType=proctrack/linuxproc
		SelectType=select/cons_tres
		SlurmdParameters=config_overrides
		MailProg=/bin/true
		NodeName=node NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096
		PartitionName=all Nodes=node Default=YES
	EOF
	export SLURM_CONF=$PWD/slurm.conf
	daemons=()
	trap 'scancel --partition all || true; kill "${daemons[@]}"; wait' EXIT
	munged --foreground --force --key-file "$PWD/munge.key" --socket "$PWD/munge.socket" \
		--pid-file "$PWD/munged.pid" --seed-file "$PWD/munged.seed" &
	daemons+=($!)
	await 30 test -S munge.socket
	slurmctld -D &
	daemons+=($!)
	slurmd -D -N node &
	daemons+=($!)
	await 60 node_is_idle
}

# await SECONDS COMMAND...
await() {
	local deadline=$((SECONDS + $1))
	until "${@:2}"; do
		((SECONDS < deadline)) || return
		sleep 1
	done
}

node_is_idle() {
	[[ $(sinfo --noheader --format %t) == idle ]]
}

queue_is_empty() {
	local jobs
	jobs=$(squeue --noheader) && [[ -z $jobs ]]
}

test_shards_run_as_an_array_and_are_merged() {
	local night merge
	start_cluster
	echo "scenarios = ['nfsd-read-stall']"$'\ntrials = 2' >'my plan.toml'
	read -r merge night < <("$project/scripts/slurm-nightly" 'my plan.toml' 2 'my nights')
	await 2400 queue_is_empty
	tail "$night"/logs/*
	scontrol show job "$merge" | grep ExitCode=0:0
	grep 'nfsd-read-stall: fixed' "$night/logs/merge.log"
	[[ $(find "$night/trials" -name '*.json' | wc -l) == 4 ]]
	[[ $(find "$night/shards/2/trials" -name '*.json' | wc -l) == 2 ]]
	[[ $(cat "$night"/logs/shard-*.log) != *building* ]]
	grep 'as expected' 'my nights/index.html'
}

run_tests

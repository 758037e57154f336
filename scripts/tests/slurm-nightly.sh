#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests of scripts/slurm-nightly with a mock sbatch; prints TAP. slurm/one-node.sh has a real one.
set -u

project=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tap.bash
. "$project/scripts/tests/tap.bash"

# submits SBATCH_OPTION...: each job's arguments are left in a line of ./jobs.
submits() {
	printf '#!/bin/sh\necho "$*" >>jobs\nwc -l <jobs\n' >sbatch
	chmod +x sbatch
	rm -f jobs
	PATH=$PWD:$PATH exits 0 "$project/scripts/slurm-nightly" smoke 3 nights "$@"
	cat jobs
}

# merges STATUS: the last job, on a night that follows a good one.
merges() {
	cp -r "$project/harness/tests/fixtures/night-format-1" nights/before
	exits "$1" "$project/scripts/slurm-nightly" --step-merge "$project/build/fraglab" "$PWD/nights/tonight" plan-format-1.toml
}

test_each_job_asks_for_cpus_and_memory() {
	submits
	grep -- '--cpus-per-task=2 --mem-per-cpu=1280M .*--step-build' jobs
	grep -- '--cpus-per-task=2 --mem-per-cpu=1280M .*--step-shard' jobs
	grep -- '--cpus-per-task=1 --mem-per-cpu=1280M .*--step-merge' jobs
}

test_the_users_options_win() {
	submits -c 16 --mem-bind=local
	grep -- '--cpus-per-task=2 --mem-per-cpu=1280M -c 16 .*--step-shard' jobs
	submits --mem 8G
	exits 1 grep -- --mem-per-cpu jobs
	submits --mem=0
	exits 1 grep -- --mem-per-cpu jobs
}

test_the_index_shows_a_night_whose_build_failed() {
	mkdir -p nights/tonight/logs
	merges 2
	says 'no shard ran'
	grep 'no shard could be merged' nights/index.html
}

test_the_index_shows_a_night_that_cannot_be_merged() {
	mkdir -p nights/tonight/shards/1
	echo '{' >nights/tonight/shards/1/run.json
	merges 2
	grep tonight nights/index.html
}

run_tests

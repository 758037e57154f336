# SPDX-License-Identifier: GPL-2.0
# Each target installs what it lacks. The kernel's `make M=` reads Kbuild, not this file.

QUICK_TESTS = build/e2e/cli scripts/tests/*.sh
SLOW_TESTS = scripts/tests/series.sh --real build/e2e/browser build/e2e/guests build/e2e-doctor \
	scripts/tests/installed/package.sh
FULL_TESTS = scripts/tests/series.sh --real=7.3 build/e2e-full build/e2e/mutants
BASES = 6.12 7.3
BASE = 7.3
HOSTS = trixie+llvm sid bookworm+deb
PREFIX = /usr/local
FUZZ_SECONDS = 600
OUT = results/series-$(BASE)

# $(call build,NEEDS,CMAKE_TARGETS)
define build
@scripts/setup $(1)
@test -f build/build.ninja || cmake -S harness -B build -G Ninja
@cmake --build build --target fraglab fraglab-agent $(2)
endef

# $(call sanitized,DIRECTORY,SANITIZERS,CMAKE_TARGETS)
define sanitized
@test -f build/$(1)/build.ninja || cmake -S harness -B build/$(1) -G Ninja -DFRAGLAB_SANITIZE=$(2)
@cmake --build build/$(1) --target $(3)
endef

.PHONY: all run install deb static test-quick test-setup test test-full test-hosts test-slurm mutants fuzz bench hunt-bugs lint check-patches export diagrams clean
.NOTPARALLEL:

all:
	$(call build,build)

# For example: make run ARGS='sparse-write --trials 1'
# The source downloads while the harness compiles.
run:
	@scripts/setup run $(if $(filter-out -% %/,$(LLVM)),llvm)
	$(if $(filter --kernel% --dry-run -h --help,$(ARGS)),,@env --default-signal=INT scripts/source 6.12 >/dev/null &)
	$(call build,build)
	build/fraglab run $(ARGS)

# For example: make install PREFIX=~/.local
install:
	$(call build,run,man)
	cmake --install build --strip --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

deb:
	$(call build,deb,man)
	cd build && cpack

# build/static/node/fraglab has write, verify, scan and doctor, and needs no other file.
# For example: make static ARCH=arm64, which on x86-64 gives build/static-arm64/node/fraglab
static:
	scripts/static $(if $(findstring command,$(origin ARCH)),$(ARCH))

test-quick:
	$(call build,unit,unit-tests e2e-cli)
	@scripts/test build/tests/test-* $(QUICK_TESTS)

# First, so that a user without root is told one command.
test-setup:
	@scripts/setup test

test: test-setup deb static
	$(call build,test,e2e-cli e2e-browser e2e-guests e2e-doctor)
	$(call sanitized,asan,address+undefined,unit-tests)
	@scripts/test build/asan/tests/test-* $(QUICK_TESTS) $(SLOW_TESTS)

test-full: test-setup deb static
	$(call build,test,e2e-cli e2e-browser e2e-guests e2e-doctor e2e-full e2e-mutants)
	$(call sanitized,asan,address+undefined,unit-tests)
	$(call sanitized,tsan,thread,test-campaign test-guest test-trial)
	@scripts/test build/asan/tests/test-* build/tsan/tests/test-* $(QUICK_TESTS) $(SLOW_TESTS) $(FULL_TESTS)

# Needs root. For example: make test-hosts HOSTS=sid
test-hosts:
	@scripts/setup hosts arm64
	@HOSTS='$(HOSTS)' scripts/test scripts/tests/hosts/debian.sh scripts/tests/hosts/arm64.sh

# Needs root, and installs slurm-wlm.
test-slurm:
	$(call build,run slurm)
	@scripts/test scripts/tests/slurm/one-node.sh

mutants:
	$(call build,test,e2e-mutants)
	@scripts/test build/e2e/mutants

# What it finds lands in the fixtures, which `make test-quick` replays.
fuzz:
	@scripts/setup fuzz
	@test -f build/fuzz/build.ninja || CXX=clang++ cmake -S harness -B build/fuzz -G Ninja \
		-DCMAKE_CXX_FLAGS='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
	@cmake --build build/fuzz --target fraglab-fuzz
	@mkdir -p build/fuzz/corpus
	build/fuzz/fraglab-fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=10 \
		-artifact_prefix=harness/tests/fixtures/fuzz/ build/fuzz/corpus \
		$(addprefix harness/tests/fixtures/,fuzz evidence integrity)

# For example: make bench ARGS=send-cost
bench:
	$(call build,run,fraglab-bench)
	build/fraglab-bench $(ARGS)

# Takes an hour or two, and leaves its runs in build/hunt-bugs. For example: make hunt-bugs BUGS='v3-trunc close-error'
hunt-bugs:
	$(call build,run,fraglab-bench)
	cd build && ./fraglab-bench hunt-bugs $(if $(BUGS),--bugs $(BUGS))

# For example: make lint FILES=module/pin.c
lint:
	$(call build,lint)
	@scripts/lint $(FILES)

# For example: make check-patches BASES=6.12
check-patches:
	@scripts/setup lint patches
	scripts/check-drift
	@for base in $(BASES); do scripts/check-patches $$base || exit; done

# For example: make export BASE=6.12 OUT=~/outgoing
export:
	@scripts/setup run
	scripts/export $(BASE) $(OUT)

# The manual's diagrams, which are committed beside their sources.
diagrams:
	@scripts/setup diagrams
	for source in docs/diagrams/*.dot; do dot -Tsvg -o $${source%.dot}.svg $$source || exit; done

# Results stay, and so do the kernels, which `build/fraglab clean` removes.
clean:
	rm -rf build

#include "tests/kernel/toy_kernel.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include <algorithm>
#include <thread>

#include "util/interrupt.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab {
namespace {

// While ROOT/hold exists, fix.o stays half written.
constexpr const char* kMakefile = R"(
VERSION = 6
PATCHLEVEL = 12
.RECIPEPREFIX = >
$(if $(KCFLAGS)$(findstring n,$(firstword -$(MAKEFLAGS))),$(error the environment leaked))
tinyconfig:
> mkdir -p $O/include/config && echo CONFIG_TINY=y > $O/.config
olddefconfig:
> sed -i /CONFIG_UNMET/d $O/.config && echo 6.12.0 > $O/include/config/kernel.release
$O/core.o $O/fix.o $O/rxe.o: $O/%.o: %.c include/all.h
> @echo $*.o >> $(ROOT)/work
> @! grep -H 'error:' $<
> @$$(sed -n 's/^run //p' $<)
> @echo half > $@; while [ $* = fix -a -e $(ROOT)/hold ]; do touch $(ROOT)/held; sleep 0.01; done
> @cat $^ > $@
$O/vmlinux: $O/core.o $O/fix.o $O/rxe.o
> @echo vmlinux >> $(ROOT)/work; cat $^ > $@
vmlinux: $O/vmlinux
modules:
> $(if $M,! grep -H error: $M/module/test.c && cat $M/module/test.c $O/fix.o > $M/test.out)
modules_install:
> mkdir -p $(INSTALL_MOD_PATH)/lib/modules/6.12.0
> echo '$(LLVM),$(CC)' > $(INSTALL_MOD_PATH)/tools
> cp $(if $M,$M/test.out,$O/rxe.o) $(INSTALL_MOD_PATH)/lib/modules/6.12.0
> ln -sfn $(CURDIR) $(INSTALL_MOD_PATH)/lib/modules/6.12.0/build
)";

}  // namespace

ToyKernel::ToyKernel() {
  ::setenv("XDG_CACHE_HOME", At("cache").c_str(), 1);
  for (const char* name : {"CC", "LLVM", "FRAGLAB_CACHE_SIZE"}) {
    ::unsetenv(name);
  }
  request_ = {.source = At("linux"), .data_dir = At("data")};

  Put("linux/Makefile", "ROOT = " + root_.path().string() + kMakefile);
  Put("linux/.gitignore", ".*\n!.gitignore\n*.o\n/vmlinux\n/*\n!/debian/\n");
  Put("linux/Kconfig", "");
  Put("linux/init/main.c", "");
  Put("linux/include/all.h", "header\n");
  Put("linux/core.c", "core\n");
  Put("linux/fix.c", "unfixed\n");
  Put("linux/rxe.c", "roce\n");
  Put("linux/scripts/kconfig/merge_config.sh", "#!/bin/sh\ncat \"$5\" >> \"$4\"\n");
  fs::permissions(At("linux/scripts/kconfig/merge_config.sh"), fs::perms::owner_all);
  Put("linux/tools/testing/selftests/Makefile", "install:\n\tcp -r $(TARGETS) $(INSTALL_PATH)\n");

  Put("data/qemu/guest.config", "# A comment.\nCONFIG_NET=y\n# CONFIG_VT is not set\n");
  Put("data/scripts/packages", "#!/bin/sh\nexec dirname \"$0\"\n");
  fs::permissions(At("data/scripts/packages"), fs::perms::owner_all);
  Put("data/Kbuild", "");
  Put("data/module/test.c", "module\n");
  Put("data/kunit/suite.c", "");
  Put("data/selftests/test.sh", "selftest\n");
  PutSeries("data/patches/6.12/rig", "rxe.c", "roce", "rigged");
  PutSeries("data/patches/6.12/fix", "fix.c", "unfixed", "fixed");
  Put("work", "");
}

void ToyKernel::Put(const fs::path& relative, std::string_view text) const {
  fs::create_directories(At(relative).parent_path());
  WriteFile(At(relative), text);
}

void ToyKernel::PutSeries(const fs::path& folder, const std::string& file, const std::string& from,
                          const std::string& to) const {
  Put(folder / "series", "one.patch\n");
  Put(folder / "one.patch",
      fmt::format("Subject: x\n\n--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-{1}\n+{2}\n", file, from, to));
}

std::string ToyKernel::PackTarball() const {
  Check({.argv = {"tar", "czf", "linux.tar.gz", "linux"}, .cwd = root_.path()});
  return At("linux.tar.gz");
}

Kernel ToyKernel::Build(const std::string& variant) const {
  KernelRequest request = request_;
  request.variants = {variant};
  return BuildKernels(request).at(0);
}

std::string ToyKernel::Failure(ExitCode expected) const {
  try {
    Build("patched");
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), expected) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "the build succeeded";
  return "";
}

std::string ToyKernel::TakeWork() const {
  const std::string text = ReadFile(At("work"));
  Put("work", "");
  std::vector<std::string_view> names = Words(text);
  std::ranges::sort(names);
  return fmt::format("{}", fmt::join(names, " "));
}

pid_t ToyKernel::BuildInChild(const std::string& variant, const std::string& expected) const {
  const pid_t child = ::fork();
  if (child < 0) {
    throw SystemError("fork");
  }
  if (child > 0) {
    return child;
  }
  try {
    ::dup2(Open(At("stderr"), O_WRONLY | O_CREAT | O_APPEND).get(), STDERR_FILENO);
    CatchInterrupts();
    ::_exit(Vmlinux(variant) == expected ? 0 : 1);
  } catch (const Error& error) {
    ::_exit(static_cast<int>(error.code()));
  } catch (...) {
    ::_exit(99);
  }
}

int ToyKernel::Reap(pid_t child) {
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void ToyKernel::WaitUntil(const std::function<bool()>& condition) {
  const Stopwatch waited;
  while (!condition()) {
    ASSERT_LT(waited.Elapsed().count(), 60) << "gave up waiting";
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace fraglab

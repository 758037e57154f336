// A developer's tree: a baseline, more options, and a rig series that does not fit.
#include "tests/kernel/toy_kernel.h"
#include "util/hash.h"
#include "util/process.h"

namespace fraglab {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class OwnTree : public ToyKernel {
 protected:
  std::string Git(std::vector<std::string> argv) const {
    argv.insert(argv.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@localhost"});
    return Check({.argv = argv, .cwd = request_.source});
  }

  void Commit() const {
    Git({"init", "-q"});
    Git({"add", "--force", "."});
    Git({"commit", "-qm", "a commit"});
  }
};

TEST_F(OwnTree, ABaselineIsStockAndTheDirtyTreeIsPatched) {
  request_.source = At("my: \"linux\"");
  fs::rename(At("linux"), request_.source);
  Commit();
  Put(request_.source + "/fix.c", "mine\n");
  Commit();
  Put(request_.source + "/core.c", "dirty\n");
  const std::string before = Hasher().AddTree(request_.source).Hex();

  request_.baseline = "HEAD~";
  EXPECT_EQ(Vmlinux("stock"), kStock);
  EXPECT_EQ(Vmlinux("patched"), "dirty\nheader\nmine\nheader\nrigged\nheader\n");
  EXPECT_EQ(Build("stock").commit + "\n", Git({"rev-parse", "HEAD~"}));
  EXPECT_EQ(Build("patched").commit, "");
  EXPECT_THAT(Build("patched").changes,
              testing::AllOf(HasSubstr(Git({"rev-parse", "HEAD"}).substr(0, 12)),
                             HasSubstr("2 files: core.c, fix.c.")));
  EXPECT_EQ(Hasher().AddTree(request_.source).Hex(), before);

  TakeWork();
  Put(request_.source + "/core.c", "edited again\n");
  Build("stock");
  EXPECT_EQ(TakeWork(), "");
}

TEST_F(OwnTree, ARefIsBuiltAsItWasCommitted) {
  const std::string folder = request_.source = At("me@home");
  fs::rename(At("linux"), folder);
  Commit();
  Put(folder + "/core.c", "later\n");
  Commit();
  Put(folder + "/core.c", "dirty\n");
  const std::string first = Git({"rev-parse", "HEAD~"});

  request_.source = folder + "@HEAD@{1}";
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  EXPECT_EQ(Build("patched").source + "\n", folder + "@" + first);
  request_.source = folder + "@HEAD";
  request_.baseline = "HEAD~";
  EXPECT_EQ(Vmlinux("stock"), kStock);
  EXPECT_THAT(Vmlinux("patched"), testing::StartsWith("later\n"));
  request_.source = folder + "@v9";
  EXPECT_THAT(Failure(), HasSubstr("has no commit 'v9'"));
}

TEST_F(OwnTree, LlvmAndCcReachMakeAndTheKey) {
  for (const std::string tool :
       {"clang", "ld.lld", "llvm-ar", "llvm-nm", "llvm-objcopy", "llvm-strip"}) {
    Put("llvm/" + tool, "#!/bin/sh\necho " + tool + " 99\n");
    fs::permissions(At("llvm/" + tool), fs::perms::owner_all);
  }
  const auto tools = [&] { return ReadFile(Build("stock").overlay / "tools"); };
  EXPECT_EQ(tools(), ",ccache gcc\n");
  ::setenv("CC", "ccache gcc -O1", 1);
  EXPECT_EQ(tools(), ",ccache gcc -O1\n");
  ::unsetenv("CC");
  const std::string llvm = At("llvm/");
  ::setenv("LLVM", llvm.c_str(), 1);
  EXPECT_EQ(tools(), llvm + ",ccache " + llvm + "clang\n");
  EXPECT_EQ(Build("stock").toolchain.linker, "ld.lld 99");
  EXPECT_THAT(Build("stock").toolchain.Settings(), testing::ElementsAre("LLVM=" + llvm));
}

TEST_F(OwnTree, ABaselineThatCannotBeFound) {
  request_.baseline = "--all";
  EXPECT_THAT(Failure(), HasSubstr("is not a git work tree"));
  Commit();
  EXPECT_THAT(Failure(), HasSubstr("has no commit '--all'"));
  request_.baseline = "HEAD";
  EXPECT_THAT([&] { Build("atomic"); },
              testing::ThrowsMessage<Error>(HasSubstr("--baseline has no variant 'atomic'")));
  request_.source = PackTarball();
  EXPECT_THAT(Failure(), HasSubstr("--baseline needs --kernel to name a git work tree"));
}

TEST_F(OwnTree, KconfigIsMergedLastAndMustTake) {
  Put("first", "CONFIG_NET=m\r\nCONFIG_A=y\r\n");
  Put("second", "CONFIG_A=m\n");
  request_.kconfig = {At("first"), At("second")};
  EXPECT_THAT(ReadFile(Build("stock").vmlinux.parent_path() / "config"),
              AllOf(HasSubstr("CONFIG_NET=m"), HasSubstr("CONFIG_A=m"), Not(HasSubstr("_A=y"))));
  Put("second", "CONFIG_UNMET=y\n");
  EXPECT_THAT(Failure(), HasSubstr("second:1: CONFIG_UNMET should be y"));
  fs::remove(At("second"));
  EXPECT_THAT(Failure(), HasSubstr("second"));
}

TEST_F(OwnTree, OnlyPatchedMustTakeAnOptionThatTheSeriesMayAdd) {
  Put("new", "CONFIG_UNMET=y\n");
  Put("linux/Kconfig", "old\n");
  PutSeries("data/patches/6.12/fix", "Kconfig", "old", "new");
  request_.kconfig = {At("new")};
  request_.variants = {"stock", "patched"};
  EXPECT_THAT([&] { BuildKernels(request_); },
              testing::ThrowsMessage<Error>(HasSubstr("CONFIG_UNMET should be y")));
  EXPECT_EQ(TakeWork(), "core.o fix.o rxe.o vmlinux") << "stock should have been built";
}

TEST_F(OwnTree, WhereTheRigDoesNotFitEthernetIsOfferedAndWorks) {
  Put("linux/rxe.c", "rewritten\n");
  EXPECT_THAT(Failure(), AllOf(HasSubstr("rig/one.patch does not apply"),
                               HasSubstr("--set link.type=ethernet")));
  request_.needs_rig = false;
  EXPECT_EQ(Vmlinux("patched"), "core\nheader\nfixed\nheader\nrewritten\nheader\n");
  EXPECT_FALSE(Build("patched").rigged);
}

TEST_F(OwnTree, OnlyABuildErrorInRxeOffersEthernet) {
  Put("linux/core.c", "sw/rxe/rxe_net.c:1:2: error: no such member\n");
  EXPECT_THAT(Failure(), HasSubstr("--set link.type=ethernet"));
  Put("linux/core.c", "net/ipv4/udp.c:1:2: error: no such member\n");
  EXPECT_THAT(Failure(), Not(HasSubstr("ethernet")));
}

}  // namespace
}  // namespace fraglab

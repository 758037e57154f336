// Each mistake gets a message that names its cause, and the right exit code.
#include "kernel/cache.h"
#include "tests/kernel/toy_kernel.h"

namespace fraglab {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class BadInputs : public ToyKernel {
 protected:
  BadInputs() {
    PutSeries("mine", "fix.c", "unfixed", "fixed");
    request_.fix_series = At("mine");
  }
};

TEST_F(BadInputs, AHunkThatNeedsFuzzIsNamedBeforeAnyBuild) {
  Put("linux/fix.c", "a\nb\nc\nd\ne\nf\ng\nh\ni\n");
  Put("mine/one.patch",
      "--- a/fix.c\n+++ b/fix.c\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
      "@@ -5,5 +5,5 @@ f()\n other\n f\n-g\n+G\n h\n i\n");
  request_.variants = {"stock", "patched"};
  EXPECT_THAT([&] { BuildKernels(request_); },
              ThrowsMessage<Error>(AllOf(HasSubstr("mine/one.patch does not apply"),
                                         HasSubstr("hunk 2 of fix.c (@@ -5,5 +5,5 @@ f())"))));
  EXPECT_EQ(TakeWork(), "");
}

TEST_F(BadInputs, PatchesThatCannotApply) {
  PutSeries("mine", "rxe.c", "roce", "rigged");
  EXPECT_THAT(Failure(), HasSubstr("already has this change"));
  PutSeries("mine", "absent.c", "a", "b");
  EXPECT_THAT(Failure(), HasSubstr("absent.c: does not exist"));
  Put("mine/one.patch", "Only prose.\n");
  EXPECT_THAT(Failure(), AllOf(HasSubstr("one.patch"), HasSubstr("No valid patches")));
}

TEST_F(BadInputs, WindowsTextAndCommentsChangeNothing) {
  const std::string key = Build("patched").key;
  Put("mine/series", "\xef\xbb\xbf# Mine.\r\n\r\n  one.patch -p0 # why\r\n");
  Put("mine/one.patch",
      "\xef\xbb\xbf--- fix.c\r\n+++ fix.c\r\n@@ -1 +1 @@\r\n-unfixed\r\n+fixed\r\n");
  EXPECT_EQ(Build("patched").key, key);
}

TEST_F(BadInputs, BrokenSeriesFiles) {
  Put("mine/series", "one.patch\n\ntwo.patch\n");
  EXPECT_THAT(Failure(), AllOf(HasSubstr("series:3: there is no patch"), HasSubstr("two.patch")));
  Put("mine/series", "one.patch -F3\n");
  EXPECT_THAT(Failure(), HasSubstr("series:1: unexpected '-F3'"));
  Put("mine/series", "+someone one.patch\n");
  EXPECT_THAT(Failure(), HasSubstr("depends on the guard '+someone'"));
  Put("mine/series", "# Nothing yet.\n\n");
  EXPECT_THAT(Failure(), HasSubstr("lists no patches"));
  Put("mine/series", "\xff\xfeo");
  EXPECT_THAT(Failure(), HasSubstr("UTF-16"));
  fs::remove(At("mine/series"));
  fs::remove(At("mine/one.patch"));
  EXPECT_THAT(Failure(), HasSubstr("mine is not a series"));
}

TEST_F(BadInputs, ABuildErrorShowsItsLinesAndCostsNoOtherObject) {
  Build("stock");
  PutSeries("mine", "fix.c", "unfixed", "1:2: error: expected ';'");
  const std::string message = Failure();
  EXPECT_THAT(message, AllOf(HasSubstr("the patched kernel does not build"),
                             HasSubstr("fix.c:1:2: error: expected ';'")));
  EXPECT_THAT(ReadFile(message.substr(message.rfind(' ') + 1)), HasSubstr("expected ';'"));
  TakeWork();
  PutSeries("mine", "fix.c", "unfixed", "fixed");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  EXPECT_EQ(TakeWork(), "fix.o vmlinux");
}

TEST_F(BadInputs, ATestModuleThatDoesNotBuildLeavesNoEntry) {
  Put("data/module/test.c", "error: oops\n");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(Failure(), AllOf(HasSubstr("the test code"), HasSubstr("test.c:error: oops")));
  }
}

TEST_F(BadInputs, AFullDiskOrAMissingToolIsTheRigsFault) {
  Put("linux/core.c", "run cp Makefile /dev/full\n");
  EXPECT_THAT(Failure(ExitCode::kHarnessError), HasSubstr("No space left on device"));
  Put("linux/core.c", "run no-such-compiler\n");
  EXPECT_THAT(Failure(ExitCode::kHarnessError), HasSubstr("no-such-compiler"));
  EXPECT_THAT([] { RequireSpace(uint64_t{1} << 60, "a build"); },
              ThrowsMessage<Error>(HasSubstr("not enough disk space: a build needs")));
}

TEST_F(BadInputs, ConfigThatDoesNotTake) {
  Put("data/qemu/guest.config", "CONFIG_NET=y\nCONFIG_UNMET=m\n");
  EXPECT_THAT(Failure(), HasSubstr("guest.config:2: CONFIG_UNMET should be m, but is n"));
  EXPECT_EQ(TakeWork(), "");
  Put("data/qemu/guest.config", "NET=y\n");
  EXPECT_THAT(Failure(), HasSubstr("guest.config:1: expected CONFIG_NAME=VALUE"));
}

TEST_F(BadInputs, ACommentAfterAValueIsNoPartOfIt) {
  Put("mine.config", "CONFIG_A=y\nCONFIG_B=\"x # y\"\n# CONFIG_C is not set\n");
  request_.kconfig = {At("mine.config")};
  const std::string key = Build("stock").key;
  Put("mine.config", "CONFIG_A=y # why\nCONFIG_B=\"x # y\" # z\n# CONFIG_C is not set # no\n");
  EXPECT_EQ(Build("stock").key, key);
}

TEST_F(BadInputs, SourcesThatAreNoKernel) {
  request_.source = At("data");
  EXPECT_THAT(Failure(), HasSubstr("data is not a kernel source tree: it has no Makefile"));
  request_.source = "6.21";
  EXPECT_THAT(Failure(), HasSubstr("'6.21' is not a directory, a tarball or a known base (6.12)"));
  request_.source = PackTarball();
  fs::resize_file(request_.source, 100);
  EXPECT_THAT(Failure(), HasSubstr("cannot unpack"));
  Put("linux/Makefile", "all:\n");
  request_.source = At("linux");
  EXPECT_THAT(Failure(), HasSubstr("its Makefile gives no version"));
  fs::remove(At("linux/Kconfig"));
  request_.source = PackTarball();
  EXPECT_THAT(Failure(), HasSubstr("linux.tar.gz is not a kernel source tree"));
}

TEST_F(BadInputs, ABaseThatDebianNeverHad) {
  fs::create_directory(At("data/patches/1.0"));
  request_.source = "1.0";
  EXPECT_THAT(Failure(ExitCode::kHarnessError),
              HasSubstr("source of Linux 1.0 is not known: name one with --kernel"));
}

TEST_F(BadInputs, AnUnknownVariant) {
  EXPECT_THAT([&] { Build("pached"); }, ThrowsMessage<Error>(HasSubstr("did you mean 'patched'")));
}

TEST_F(BadInputs, OddPathsServeForTheSourceButNotForTheCache) {
  request_.source = At("my linux: #1");
  fs::rename(At("linux"), request_.source);
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  ::setenv("XDG_CACHE_HOME", At("my cache").c_str(), 1);
  EXPECT_THAT(Failure(), HasSubstr("point XDG_CACHE_HOME elsewhere"));
}

}  // namespace
}  // namespace fraglab

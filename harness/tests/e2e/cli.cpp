// What the command does before any kernel is built.

#include "tests/e2e/fraglab.h"
#include "util/paths.h"

namespace fraglab {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Cli : public FraglabTest {
 protected:
  Cli() { env_["XDG_CACHE_HOME"] = dir() / "cache"; }

  // The message with which `arguments` are refused.
  std::string Refusal(const std::vector<std::string>& arguments, int status = 2) {
    const Output output = Fraglab(arguments);
    EXPECT_EQ(output.status, status) << output.err;
    EXPECT_EQ(output.out, "");
    return output.err;
  }

  fs::path StoredRun() {
    fs::copy(FIXTURES "/run-format-1", dir() / "run", fs::copy_options::recursive);
    return dir() / "run";
  }
};

TEST_F(Cli, HelpNamesTheCommands) {
  const Output output = Fraglab({"--help"});
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.out, AllOf(HasSubstr("run"), HasSubstr("shell"), HasSubstr("report")));
}

TEST_F(Cli, BadUsageIsExitCode2) {
  EXPECT_THAT(Refusal({}), HasSubstr("Usage"));
  EXPECT_THAT(Refusal({"rnu"}), HasSubstr("rnu"));
  EXPECT_THAT(Refusal({"run", "--trials", "0"}), HasSubstr("--trials"));
  EXPECT_THAT(Refusal({"run", "--seed", "-1"}), HasSubstr("--seed"));
}

TEST_F(Cli, ListsScenarios) {
  EXPECT_THAT(Fraglab({"list"}).out, HasSubstr("sparse-write "));
  EXPECT_THAT(Fraglab({"list", "--json"}).out, HasSubstr(R"("name": "sparse-write")"));
}

TEST_F(Cli, WhatFollowsTwoDashesIsACommand) {
  EXPECT_THAT(
      Said({"run", "--dry-run", "hard-mount", "--", "grep", "[a,b]", "--json"}, 0),
      testing::AllOf(HasSubstr("hard-mount: 5 trials"), testing::Not(HasSubstr("command"))));
}

TEST_F(Cli, UnknownScenarioNamesTheNearest) {
  EXPECT_THAT(Refusal({"run", "sprase-write"}), HasSubstr("did you mean 'sparse-write'"));
}

TEST_F(Cli, UnknownKeyNamesItsLine) {
  EXPECT_THAT(Refusal({"run", Given("mine.toml", "[link]\n\nmut = 9000\n")}),
              AllOf(HasSubstr("mine.toml:3"), HasSubstr("did you mean 'link.mtu'")));
}

TEST_F(Cli, AnOptionLeavesTheScenarioAfterItAlone) {
  EXPECT_THAT(Refusal({"run", "--variant", "stock", "nonesuch"}), HasSubstr("unknown scenario"));
}

TEST_F(Cli, UnknownVariantNamesTheNearest) {
  EXPECT_THAT(Refusal({"run", "--variant", "pached"}), HasSubstr("'patched'"));
}

TEST_F(Cli, AFolderThatIsNoKernelTree) {
  Given("notes/README", "");
  EXPECT_THAT(Refusal({"run", "--kernel", "notes"}),
              AllOf(HasSubstr("notes"), HasSubstr("kernel")));
}

TEST_F(Cli, MissingQemuSaysWhatToInstall) {
  env_["PATH"] = dir();
  EXPECT_THAT(Refusal({"run"}, 4), AllOf(HasSubstr("qemu-system-x86"), HasSubstr("bison")));
}

TEST_F(Cli, AQemuThatIsTooOldOrACompilerThatIsAbsent) {
  fs::permissions(Given("bin/qemu-system-x86_64", "#!/bin/sh\necho QEMU emulator version 6.2.0\n"),
                  fs::perms::owner_all);
  env_["PATH"] = (dir() / "bin:").string() + Environment("PATH");
  EXPECT_THAT(Refusal({"run"}, 4), HasSubstr("needs QEMU 7.2 or later"));
  env_.erase("PATH");
  env_["CC"] = "ccache gcc-0";
  EXPECT_THAT(Refusal({"run"}, 4), HasSubstr("cannot build kernels with gcc-0"));
}

TEST_F(Cli, ADryRunListsAndLeavesNothing) {
  EXPECT_THAT(Said({"run", "--dry-run", "sparse-write", "--trials", "2", "--kernel", "7.3"}, 0),
              AllOf(HasSubstr("sparse-write: 2 trials on stock, patched"),
                    HasSubstr("kernel 7.3: stock, patched, built with gcc")));
  EXPECT_THAT(Said({"nightly", "smoke", "--dry-run", "--json"}, 0), HasSubstr(R"("kernels")"));
  EXPECT_THAT(Refusal({"run", "--dry-run", "--kernel", "absent@v6.12"}),
              HasSubstr("not a directory"));
  EXPECT_EQ(Sh("find . -type f"), "");
}

TEST_F(Cli, WhatNoGuestWouldBootWithIsRefused) {
  EXPECT_THAT(Refusal({"run", "--cpus", "17"}), HasSubstr("--cpus"));
  EXPECT_THAT(Refusal({"run", "--append", "quiet -- 1"}), HasSubstr("would hide"));
  EXPECT_THAT(Refusal({"run", "--append", "a=\"b"}), HasSubstr("quote"));
}

TEST_F(Cli, CleanCanShowWhatTheCacheHolds) {
  const std::string file = Given("cache/fraglab/kernels/" + std::string(32, 'a') + "/vmlinux",
                                 std::string(1 << 20, 'x'));
  env_["FRAGLAB_CACHE_SIZE"] = "3g";
  EXPECT_THAT(Said({"clean", "--dry-run"}, 0),
              AllOf(HasSubstr("1.0 MiB  kernels"), HasSubstr("limit is 3.0 GiB")));
  EXPECT_TRUE(fs::exists(file));
  env_["FRAGLAB_CACHE_SIZE"] = "20";
  EXPECT_THAT(Refusal({"run"}), HasSubstr("FRAGLAB_CACHE_SIZE: 20 is below"));
}

TEST_F(Cli, UsersTextCannotDriveTheTerminal) {
  EXPECT_THAT(Refusal({"run", "\x1b[2Jx"}), AllOf(HasSubstr("\\x1b[2Jx"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(Refusal({"run", "a\xc2\x9b\nfraglab: ok"}), HasSubstr(R"(a\xc2\x9b\x0afraglab: ok)"));
  EXPECT_THAT(Refusal({"list", "--\x1b[2J"}), AllOf(HasSubstr("\\x1b[2J"), Not(HasSubstr("\x1b"))));
}

TEST_F(Cli, RedrawsAStoredRun) {
  const fs::path run = StoredRun();
  EXPECT_THAT(Fraglab({"report", run}).out, HasSubstr("sparse-write: "));
  for (const char* name : {"report.html", "junit.xml", "results.ktap"}) {
    EXPECT_THAT(ReadFile(run / name), HasSubstr("sparse-write")) << name;
  }
  EXPECT_THAT(Refusal({"report", dir()}), HasSubstr("run.json"));
}

TEST_F(Cli, NightsAreCheckedBeforeAnyBuild) {
  EXPECT_THAT(Refusal({"nightly", "nonesuch.toml"}), HasSubstr("no such plan"));
  EXPECT_THAT(Refusal({"nightly", "smoke", "--shard", "0/2"}), HasSubstr("K from 1"));
  EXPECT_THAT(Refusal({"nightly", "smoke", "--shard", "1/2"}), HasSubstr("needs --seed"));
  EXPECT_THAT(Refusal({"nightly", "smoke", "--budget", "soon"}), HasSubstr("not a time"));
  EXPECT_THAT(Refusal({"merge", StoredRun(), "--out", "all"}), HasSubstr("not made by"));
  EXPECT_THAT(Refusal({"history", dir()}), HasSubstr("holds a night"));
  EXPECT_THAT(Refusal({"run", "late-link", "--case", "x"}), HasSubstr("only drivers, "));
}

TEST_F(Cli, ANightThatCannotStartStillReachesTheIndex) {
  Given("plan.toml", "scenarios = ['hard-mount']\nkernels = ['./6.12']");
  EXPECT_NE(Fraglab({"nightly", "plan.toml"}).status, 0);
  EXPECT_THAT(ReadFile(dir() / "results/nightly/plan/index.html"),
              HasSubstr("Last night: no answer, as nothing ran"));
}

// Below 128, git would take it for a bad commit and go on.
TEST_F(Cli, WhatIsNotTheCommitsFaultStopsABisection) {
  EXPECT_THAT(Refusal({"bisect", "--nonesuch"}, 128), HasSubstr("--nonesuch"));
  EXPECT_THAT(Refusal({"bisect"}, 128), HasSubstr("not a kernel work tree"));
  Given("init/main.c", "");
  EXPECT_THAT(Refusal({"bisect", "nonesuch"}, 128), HasSubstr("unknown scenario"));
  EXPECT_THAT(Refusal({"bisect", "--series", "nonesuch"}, 128), HasSubstr("nonesuch"));
  for (const char* name : {"Makefile", "Kconfig", "scripts/kconfig/merge_config.sh"}) {
    Given(name, "");
  }
  env_["PATH"] = dir();
  EXPECT_THAT(Refusal({"bisect"}, 128), HasSubstr("qemu"));
}

TEST_F(Cli, AFullDiskIsExitCode4) {
  const Output output = Capture({{"sh", "-c", R"("$0" list >/dev/full)", FRAGLAB}});
  EXPECT_EQ(output.status, 4);
  EXPECT_THAT(output.err, HasSubstr("No space left on device"));
}

TEST_F(Cli, CheckListsTrialsAndNamesEveryMistakeWithNoBuild) {
  EXPECT_THAT(Said({"check"}, 0),
              HasSubstr("nfsd-read-stall+v4.2: 5 trials (up to 30) on stock, patched"));
  Given("a.toml", "link.mtu = 5");
  Given("b.toml", "scenarios = ['sparse-write']\nseries = 'absent'");
  EXPECT_THAT(Said({"check", "a.toml", "hard-mount", "b.toml", "--set", "link.sg=off"}, 2),
              testing::AllOf(HasSubstr("a.toml:1"), HasSubstr("hard-mount: ok, 10 trials"),
                             HasSubstr("no series")));
  EXPECT_FALSE(fs::exists(dir() / "results"));
}

}  // namespace
}  // namespace fraglab

// What is built, what is reused, and what survives other runs and kills.
#include "kernel/cache.h"

#include <csignal>
#include <future>

#include "kernel/cache_limit.h"
#include "kernel/meters.h"
#include "tests/kernel/toy_kernel.h"
#include "util/hash.h"
#include "util/process.h"

namespace fraglab {
namespace {

using Cache = ToyKernel;
constexpr const char* kEverything = "core.o fix.o rxe.o vmlinux";

TEST_F(Cache, BuildsEachVariantOnceAndIncrementally) {
  EXPECT_EQ(Vmlinux("stock"), kStock);
  EXPECT_EQ(TakeWork(), kEverything);
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  EXPECT_EQ(TakeWork(), "fix.o vmlinux");
  EXPECT_EQ(Vmlinux("stock"), kStock);
  EXPECT_EQ(TakeWork(), "");

  const Kernel kernel = Build("patched");
  const fs::path modules = kernel.overlay / "lib/modules/6.12.0";
  EXPECT_EQ(kernel.release, "6.12.0");
  EXPECT_EQ(kernel.patches.size(), 2U);
  EXPECT_TRUE(fs::exists(modules / "rxe.o"));
  EXPECT_TRUE(fs::exists(modules / "modules.dep"));
  EXPECT_FALSE(fs::is_symlink(modules / "build"));
  EXPECT_EQ(ReadFile(kernel.overlay / "selftests/test.sh"), "selftest\n");
}

TEST_F(Cache, EditedTestsAreBuiltAgainstTheirOwnVariant) {
  Build("stock");
  Build("patched");
  TakeWork();
  Put("data/module/test.c", "edited\n");
  const char* module = "lib/modules/6.12.0/test.out";
  EXPECT_EQ(ReadFile(Build("patched").overlay / module), "edited\nfixed\nheader\n");
  EXPECT_EQ(TakeWork(), "");
  EXPECT_EQ(ReadFile(Build("stock").overlay / module), "edited\nunfixed\nheader\n");
}

TEST_F(Cache, AHeaderChangeGetsItsOwnWorkspace) {
  Build("stock");
  PutSeries("data/patches/6.12/fix", "include/all.h", "header", "new");
  EXPECT_EQ(Vmlinux("patched"), "core\nnew\nunfixed\nnew\nrigged\nnew\n");
  TakeWork();
  PutSeries("mine", "fix.c", "unfixed", "fixed");
  request_.fix_series = At("mine");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  EXPECT_EQ(TakeWork(), "fix.o vmlinux");
}

TEST_F(Cache, OptionsCountInTheConfigAndCommentsDoNot) {
  const std::string key = Build("stock").key;
  TakeWork();
  Put("data/qemu/guest.config", "\xef\xbb\xbf# CONFIG_VT is not set\r\n\r\nCONFIG_NET=y\r\n");
  EXPECT_EQ(Build("stock").key, key);
  Put("data/qemu/guest.config", "CONFIG_NET=m\n");
  EXPECT_NE(Build("stock").key, key);
  EXPECT_EQ(TakeWork(), "") << "the new workspace should start as a copy of the old";
}

TEST_F(Cache, TheBasesConfigAndDebugsAreMergedOver) {
  Put("data/qemu/guest-6.12.config", "CONFIG_NET=m\n");
  Put("data/qemu/debug.config", "CONFIG_KASAN=y\n");
  const auto config = [&] { return ReadFile(Build("stock").vmlinux.parent_path() / "config"); };
  EXPECT_THAT(config(), testing::AllOf(testing::HasSubstr("CONFIG_NET=m"),
                                       testing::Not(testing::HasSubstr("KASAN"))));
  request_.debug = true;
  EXPECT_THAT(config(), testing::HasSubstr("CONFIG_KASAN=y"));
}

TEST_F(Cache, NofsTakesTheSunrpcPatchAlone) {
  PutSeries("mine", "fix.c", "unfixed", "fixed");
  request_.fix_series = At("mine");
  EXPECT_THAT([&] { Build("nofs"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("'sunrpc' in its name")));
  fs::copy_file(At("mine/one.patch"), At("mine/sunrpc.patch"));
  Put("mine/series", "one.patch\nsunrpc.patch\n");
  EXPECT_EQ(Vmlinux("nofs"), kPatched);
}

TEST_F(Cache, AFolderAndItsTarballShareABuild) {
  request_.source = PackTarball();
  const std::string key = Build("stock").key;
  for (const char* product : {"vmlinux", "core.o", "init/main.o", ".config"}) {
    Put(fs::path("linux") / product, "left by the user's own build");
  }
  request_.source = At("linux");
  EXPECT_EQ(Build("stock").key, key);
}

TEST_F(Cache, FollowsEditsInAFolderAndNeverWritesThere) {
  Check({.argv = {"git", "init", "-q", At("linux")}});
  Build("stock");
  TakeWork();
  Put("linux/core.c", "CORE\n");
  const std::string before = Hasher().AddTree(At("linux")).Hex();
  EXPECT_THAT(Vmlinux("stock"), testing::StartsWith("CORE\n"));
  EXPECT_EQ(TakeWork(), "core.o vmlinux");
  EXPECT_EQ(Hasher().AddTree(At("linux")).Hex(), before);

  fs::remove(At("linux/core.c"));
  EXPECT_THAT(Failure(), testing::HasSubstr("No rule to make target"));
}

TEST_F(Cache, TakesTheNearestBase) {
  PutSeries("data/patches/7.3/rig", "rxe.c", "roce", "ported");
  std::string makefile = ReadFile(At("linux/Makefile"));
  Put("linux/Makefile", makefile.replace(makefile.find("LEVEL = 12"), 10, "LEVEL = 19"));
  EXPECT_THAT(Vmlinux("stock"), testing::HasSubstr("ported"));
}

TEST_F(Cache, IgnoresTheCallersEnvironment) {
  const std::map<std::string, std::string> variables = {
      {"MAKEFLAGS", "n"}, {"KCFLAGS", "-O0"}, {"GIT_OBJECT_DIRECTORY", At("nowhere")}};
  for (const auto& [name, value] : variables) {
    ::setenv(name.c_str(), value.c_str(), 1);
  }
  EXPECT_NO_THROW(EXPECT_EQ(Vmlinux("stock"), kStock));
  for (const auto& variable : variables) {
    ::unsetenv(variable.first.c_str());
  }
}

TEST_F(Cache, RunsAtOnceShareTheWork) {
  Put("hold", "");
  const pid_t first = BuildInChild("stock", kStock);
  WaitUntil([&] { return fs::exists(At("held")); });
  const pid_t same = BuildInChild("stock", kStock);
  const pid_t other = BuildInChild("patched", kPatched);
  WaitUntil([&] {
    const std::string said = ReadFile(At("stderr"));
    return said.find("waiting for another") != said.rfind("waiting for another");
  });
  fs::remove(At("hold"));
  EXPECT_EQ(Reap(first), 0);
  EXPECT_EQ(Reap(same), 0);
  EXPECT_EQ(Reap(other), 0);
  EXPECT_EQ(TakeWork(), "core.o fix.o fix.o rxe.o vmlinux vmlinux");
}

class Killed : public ToyKernel, public testing::WithParamInterface<int> {};

TEST_P(Killed, HalfAnObjectIsNeverLinked) {
  Build("stock");
  Put("hold", "");
  const pid_t child = BuildInChild("patched", kPatched);
  WaitUntil([&] { return fs::exists(At("held")); });
  ::kill(child, GetParam());
  EXPECT_EQ(Reap(child), GetParam() == SIGKILL ? -SIGKILL : 130);
  fs::remove(At("hold"));
  TakeWork();
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  EXPECT_EQ(TakeWork(), "fix.o vmlinux");
}

INSTANTIATE_TEST_SUITE_P(Signals, Killed, testing::Values(SIGKILL, SIGINT));

TEST_F(Cache, AnOrphanOfAKilledBuildKeepsItsLock) {
  Put("orphan", "trap '' TERM; cd " + root_.path().string() +
                    "; touch started; while [ -e keep ]; do sleep 0.01; done");
  Put("keep", "");
  Put("linux/core.c", "run sh " + At("orphan").string() + "\n");
  const pid_t killed = BuildInChild("stock", "");
  WaitUntil([&] { return fs::exists(At("started")); });
  ::kill(killed, SIGKILL);
  Reap(killed);

  Put("linux/core.c", "core\n");
  const pid_t next = BuildInChild("stock", kStock);
  WaitUntil([&] { return ReadFile(At("stderr")).find("waiting for") != std::string::npos; });
  fs::remove(At("keep"));
  EXPECT_EQ(Reap(next), 0);
}

TEST_F(Cache, DropsTheOldestEntriesUnlessInUse) {
  const auto entry = [&](char digit) { return At("images/" + std::string(32, digit)); };
  const auto age = [&](const fs::path& path, int hours) {
    fs::create_directories(path);
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  };
  ProduceRecent(entry('3'), 2, [](const fs::path&) {});
  age(At("images/mine"), 4);
  age(entry('3'), 3);
  age(entry('2'), 2);
  age(entry('1'), 1);
  ProduceRecent(entry('0'), 2, [](const fs::path&) {});
  EXPECT_TRUE(fs::exists(At("images/mine")));
  EXPECT_TRUE(fs::exists(entry('3')));
  EXPECT_TRUE(fs::exists(entry('1')));
  EXPECT_FALSE(fs::exists(entry('2')));
}

TEST_F(Cache, ConfiguresAgainUnlessOnlyCChanged) {
  const auto configured = [&] {
    const std::string key = Build("stock").key.substr(0, 12);
    return ReadFile(CacheDir() / "logs" / ("stock-" + key) / "kernel.log").find("tinyconfig") !=
           std::string::npos;
  };
  EXPECT_TRUE(configured());
  Put("linux/core.c", "edited\n");
  EXPECT_FALSE(configured());
  Put("linux/Kconfig", "edited\n");
  EXPECT_TRUE(configured());
}

TEST_F(Cache, TheLimitTakesTheOldestOnceNoRunIsUnderWay) {
  const Kernel kernel = Build("stock");
  const fs::path old = CacheDir() / "workspaces/6.1-aaaaaaaa-aaaaaaaa";
  const fs::path foreign = CacheDir() / "workspaces/mine";
  for (const fs::path& folder : {old, foreign}) {
    Put(folder / "file", std::string(5 << 20, 'x'));
    fs::last_write_time(folder, fs::last_write_time(folder) - std::chrono::hours(1));
  }
  ::setenv("FRAGLAB_CACHE_SIZE", "4M", 1);
  std::optional<CacheLock> run(std::in_place);
  Build("stock");
  EXPECT_TRUE(fs::exists(old));
  run.reset();
  EXPECT_FALSE(fs::exists(old));
  EXPECT_TRUE(fs::exists(foreign) && fs::exists(kernel.vmlinux));
}

TEST_F(Cache, SourcesThatOutgrowTheLimitGoWithTheirWorkspaces) {
  Put("linux/large", std::string(3 << 20, 'x'));
  Build("stock");
  fs::remove(At("linux/large"));
  ::setenv("FRAGLAB_CACHE_SIZE", "2M", 1);
  Build("stock");
  EXPECT_FALSE(CacheUsage().contains("sources") || CacheUsage().contains("workspaces"));
  EXPECT_EQ(Vmlinux("patched"), kPatched);
}

TEST_F(Cache, TheMeterCountsTheObjectsThatAChangeReaches) {
  Put("linux/.build/include/config/OLD", "");
  Put("linux/.build/vmlinux", "");
  for (const std::string name : {"a", "b", "c", "d"}) {
    Put("linux/.build/." + name + ".o.cmd", "  ../include/all.h \\\n");
  }
  Put("linux/.build/.e.o.cmd", "  ../include/other.h \\\n");
  Put("start", "");
  fs::last_write_time(At("linux/include/all.h"),
                      fs::last_write_time(At("start")) + std::chrono::hours(1));
  Put("log", "  CALL    x.sh\n  CC [M]  net/a.o\n  CC      /tools/objtool/check.o\n");
  EXPECT_EQ(BuildMeter(At("linux"), At("start"), At("log"))(), 0.25);
  EXPECT_EQ(Outlook(0.25, Seconds(60)), "25%, about 3 min left");
  EXPECT_EQ(Outlook(0, Seconds(60)), "");
}

TEST_F(Cache, CleanWaitsForARunAndThenFreesEverything) {
  std::optional<CacheLock> run(std::in_place);
  const Kernel kernel = Build("stock");
  auto freed = std::async(std::launch::async, CleanCache);
  EXPECT_EQ(freed.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  EXPECT_TRUE(fs::exists(kernel.vmlinux));
  run.reset();
  EXPECT_GT(freed.get(), 0U);
  EXPECT_EQ(CleanCache(), 0U);
  TakeWork();
  EXPECT_EQ(Vmlinux("stock"), kStock);
  EXPECT_EQ(TakeWork(), kEverything);
}

}  // namespace
}  // namespace fraglab

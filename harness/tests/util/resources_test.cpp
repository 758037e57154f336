#include "util/resources.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

namespace fraglab {
namespace {

class Resources : public testing::Test {
 protected:
  Resources() { Given("proc/meminfo", "MemFree: 1 kB\nMemAvailable:    1000 kB\n"); }

  void Given(const fs::path& name, const std::string& content) const {
    fs::create_directories((root() / name).parent_path());
    WriteFile(root() / name, content + "\n");
  }
  const fs::path& root() const { return root_.path(); }

 private:
  TempDir root_;
};

TEST_F(Resources, WithoutCgroupsTheHostIsTheLimit) {
  EXPECT_EQ(CoreQuota(root()), UINT64_MAX);
  EXPECT_EQ(UsableMemory(root()), 1024000);
}

TEST_F(Resources, InVersion2TheTightestAncestorCounts) {
  Given("proc/self/cgroup", "0::/job/step/task");
  Given("proc/self/mountinfo", "30 1 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw");
  Given("cg/other/cpu.max", "100000 100000");
  Given("cg/job/cpu.max", "175000 50000");
  Given("cg/job/step/cpu.max", "800000 100000");
  Given("cg/job/step/task/cpu.max", "max 100000");
  EXPECT_EQ(CoreQuota(root()), 3);
  Given("cg/job/step/cpu.max", "1000 100000");
  EXPECT_EQ(CoreQuota(root()), 1);

  Given("cg/job/step/task/memory.max", "max");
  EXPECT_EQ(UsableMemory(root()), 1024000);
  Given("cg/job/memory.max", "9000");
  Given("cg/job/memory.current", "8000");
  Given("cg/job/memory.stat", "file 7000\nshmem 2000\ninactive_file 4000\nactive_file 1000");
  EXPECT_EQ(UsableMemory(root()), 6000);
  Given("cg/job/memory.high", "2000");
  EXPECT_EQ(UsableMemory(root()), 0);
}

TEST_F(Resources, InVersion1EachControllerHasItsOwnPathAndMount) {
  Given("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/job/a\n1:memory:/my\\x2dbox/b\n0::/");
  Given("proc/self/mountinfo",
        "30 1 0:26 / /cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
        "31 1 0:26 /other /foreign rw - cgroup cgroup rw,cpu,cpuacct\n"
        "32 1 0:27 /my\\134x2dbox /mem rw - cgroup cgroup rw,memory");
  for (const auto& [cgroup, quota] : {std::pair{"cpu/job", "400000"},
                                      {"cpu/job/a", "-1"},
                                      {"cpu/other", "100000"},
                                      {"foreign", "100000"}}) {
    Given(fs::path(cgroup) / "cpu.cfs_quota_us", quota);
    Given(fs::path(cgroup) / "cpu.cfs_period_us", "100000");
  }
  EXPECT_EQ(CoreQuota(root()), 4);

  Given("mem/b/memory.limit_in_bytes", "9000");
  Given("mem/b/memory.usage_in_bytes", "8000");
  const std::string stat = "active_file 1\ntotal_inactive_file 4000\ntotal_active_file 1000\n";
  Given("mem/b/memory.stat", stat);
  EXPECT_EQ(UsableMemory(root()), 6000);
  // The limit of an ancestor that is not mounted.
  Given("mem/b/memory.stat", stat + "hierarchical_memory_limit 5000");
  EXPECT_EQ(UsableMemory(root()), 2000);
}

TEST_F(Resources, APinnedThreadHasOneCore) {
  std::jthread([] {
    cpu_set_t one = {};
    CPU_SET(::sched_getcpu(), &one);
    ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(UsableCores(), 1);
  }).join();
  EXPECT_GT(UsableMemory(), 0);
}

}  // namespace
}  // namespace fraglab

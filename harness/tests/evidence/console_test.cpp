// The logs are made up, in the formats of the source of 6.12 and 7.3.

#include "evidence/console.h"

#include <gmock/gmock.h>

#include "util/files.h"

namespace fraglab {
namespace {

TEST(Console, FindsEachKindOfReportAndNothingInAHealthyLog) {
  const std::string healthy = ReadFile(FIXTURES "/evidence/healthy-console.txt");
  EXPECT_TRUE(FindKernelReports(healthy).empty());
  for (const char* title : {
           "BUG: kernel NULL pointer dereference, address: 0000000000000008",
           "BUG: KASAN: slab-use-after-free in f+0x1/0x2",
           "BUG kmalloc-64 (Not tainted): Object already free",
           "kernel BUG at net/core/skbuff.c:100!",
           "Kernel BUG at f+0x1/0x2 [verbose debug info unavailable]",
           "Oops: general protection fault, maybe for address 0x1: 0000 [#1] SMP",
           "divide error: 0000 [#1] SMP",
           "UBSAN: shift-out-of-bounds in net/a.c:1:2",
           "WARNING: CPU: 0 PID: 1 at net/core/dev.c:1 f+0x1/0x2",
           "WARNING: net/core/dev.c:1 at f+0x1/0x2, CPU#0: nfsd/80",
           "WARNING: [len > 1 && !skb] net/core/dev.c:1 at f+0x1/0x2 [mod], CPU#0: nfsd/80",
           "WARNING: at f+0x1/0x2, CPU#0: kworker/0:1/9",
           "WARNING: possible circular locking dependency detected",
           "WARNING: SOFTIRQ-safe -> SOFTIRQ-unsafe lock order detected",
           "WARNING: bad contention detected!",
           "WARNING: chain_key collision",
           "kmemleak: 2 new suspected memory leaks (see /sys/kernel/debug/kmemleak)",
           "unreferenced object 0xffff888001234000 (size 64):",
           "unreferenced object (percpu) 0x607f8001234 (size 8):",
           "rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:",
           "rcu: INFO: rcu_sched self-detected stall on CPU",
           "rcu: INFO: rcu_sched detected expedited stalls on CPUs/tasks: { 1-.... } 21 jiffies",
           "INFO: rcu_tasks_trace detected stalls on tasks:",
           "rcu: rcu_sched kthread starved for 5250 jiffies! g9 f0x0 RCU_GP_WAIT_FQS(5)",
           "rcu: rcu_sched kthread timer wakeup didn't happen for 5249 jiffies! g9 f0x0",
           "watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [memfrag:70]",
           "watchdog: Watchdog detected hard LOCKUP on cpu 1",
           "watchdog: CPU0: Watchdog detected hard LOCKUP on cpu 1",
           "smp: csd: Detected non-responsive CSD lock (#1) on CPU#0, waiting 5000000001 ns",
           "softirq: huh, entered softirq 3 NET_RX 00000000a1b2c3d4 with preempt_count 00000100",
           "pagealloc: memory corruption",
           "unregister_netdevice: waiting for ib0 to become free. Usage count = 2",
           "ib0: hw csum failure",
           "agent invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0",
       }) {
    EXPECT_THAT(FindKernelReports(healthy + "/ # [    9.000000][    T1] " + title + "\r\n"),
                testing::ElementsAre(testing::FieldsAre(title, testing::HasSubstr(title), false)))
        << title;
  }
}

TEST(Console, AReportEndsAtItsMarkerOrAtTheNext) {
  struct Piece {
    std::string text;
    bool is_report = true;
  };
  const std::string cut = "------------[ cut here ]------------\n";
  const std::string end = "---[ end trace 0000000000000000 ]---\n";
  const std::string warn = "WARNING: CPU: 0 PID: 1 at a.c:1 f+0x1/0x2\n";
  const std::string panic = "Kernel panic - not syncing: Fatal exception\n";
  const std::string explained = cut + "why\n" + warn;
  for (const std::vector<Piece>& log : std::vector<std::vector<Piece>>{
           {{"before\n", false}, {explained + end}, {"after\n", false}, {panic}},
           {{cut + warn}, {warn}, {explained}},
           {{"BUG: unable to handle page fault for address: 1\nOops: Oops: 0000 [#1]\n" + end},
            {panic}},
           {{warn},
            {"skbuff: skb_over_panic: text:1\n" + cut +
             "kernel BUG at a.c:1!\nOops: invalid opcode: 0000 [#1]\n"}},
           {{"BUG: sleeping function called from invalid context at a.c:1\n"},
            {"Oops: divide error: 0000 [#1]\n"}},
           {{"BUG: KASAN: double-free in f+0x1/0x2\n" + std::string(66, '=') + "\n"},
            {"after\n", false}},
           {{"rcu: INFO: rcu_sched self-detected stall on CPU\n"
             "rcu: rcu_sched kthread starved for 9 jiffies!\n"}},
           {{"kmemleak: 2 new suspected memory leaks\n", false},
            {"unreferenced object 0x10 (size 8):\n    f+0x1/0x2\n"},
            {"unreferenced object 0x20 (size 8):\n    g+0x1/0x2\n"}},
       }) {
    std::string console;
    std::vector<std::string> expected;
    for (const Piece& piece : log) {
      console += piece.text;
      if (piece.is_report) {
        expected.push_back(piece.text);
      }
    }
    std::vector<std::string> found;
    for (const KernelReport& report : FindKernelReports(console)) {
      found.push_back(report.text);
    }
    EXPECT_EQ(found, expected);
  }
}

TEST(Console, HungTasksAreMarkedAndHideNoCrash) {
  for (const char* hung : {
           "INFO: task nfsd:80 blocked for more than 120 seconds.\n",
           "INFO: task dd:81 blocked in I/O wait for more than 120 seconds.\n",
           "Kernel panic - not syncing: hung_task: blocked tasks\n",
       }) {
    std::string console;
    for (int i = 0; i < 100; ++i) {
      console += hung;
    }
    const std::vector<KernelReport> reports = FindKernelReports(console + "BUG: later\n");
    ASSERT_EQ(reports.size(), 17) << hung;
    EXPECT_TRUE(reports.front().hung_task) << hung;
    EXPECT_THAT(reports.back(), testing::FieldsAre("BUG: later", "BUG: later\n", false));
  }
}

TEST(Console, BoundsReports) {
  std::string console;
  for (int i = 0; i < 20; ++i) {
    console += "Kernel panic - not syncing: " + std::string(20'000, 'x') + "\n";
  }
  const std::vector<KernelReport> reports = FindKernelReports(console);
  ASSERT_EQ(reports.size(), 16);
  EXPECT_EQ(reports[0].text.size(), 16 << 10);
  EXPECT_EQ(reports[0].title.size(), 256);
}

}  // namespace
}  // namespace fraglab

// The logs are made up, in the formats of the source of 6.12 and 7.3.

#include <gtest/gtest.h>

#include "evidence/console.h"
#include "util/text.h"

namespace fraglab {
namespace {

std::string Frames(std::string_view functions) {
  std::string text;
  for (const std::string_view function : Words(functions)) {
    text.append(" ").append(function).append("+0x1c/0x90\n");
  }
  return text;
}

std::string CallTrace(std::string_view functions) {
  return "Call Trace:\n <TASK>\n ? stale+0x1/0x2\n" + Frames(functions) + " </TASK>\n";
}

std::string WarnLog(const std::string& message, const std::string& title,
                    const std::string& function, std::string_view callers) {
  return "------------[ cut here ]------------\n" + message + "WARNING: " + title +
         "\nRIP: 0010:" + function + "+0x1c/0x90\n" + CallTrace(callers);
}

std::string KasanLog(const std::string& function, const std::string& access,
                     const std::string& callers) {
  return "BUG: KASAN: slab-use-after-free in " + function + "+0x1c/0x90\n" + access +
         " at addr ffff888001234000 by task nfsd/80\n\n" +
         CallTrace("dump_stack_lvl print_report kasan_report " + function + " " + callers) +
         "\nAllocated by task 1:\n" + Frames("kasan_save_stack maker");
}

std::string LockdepLog(const std::string& kind, const std::string& wanted, const std::string& held,
                       const std::string& callers) {
  return "WARNING: possible " + kind + " detected\nnfsd/80 is trying to acquire lock:\n" +
         "ffff888001234000 (" + wanted + "){+.+.}-{3:3}, at: f+0x1/0x2\n\n" +
         "but task is already holding lock:\nffff888001235000 (" + held +
         "){+.-.}-{2:2}, at: g+0x1/0x2\n" + Frames("earlier") +
         "\nother info that might help us debug this:\n" +
         " #0: ffff888001236000 (unrelated){+.+.}-{3:3}, at: h+0x1/0x2\n\nstack backtrace:\n" +
         CallTrace("dump_stack_lvl __lock_acquire lock_acquire _raw_spin_lock " + callers);
}

std::string LeakLog(const std::string& object, const std::string& callers) {
  return "kmemleak: 1 new suspected memory leaks (see /sys/kernel/debug/kmemleak)\n"
         "unreferenced object " +
         object + ":\n  comm \"nfsd\", pid 80, jiffies 4294900000\n  backtrace (crc 1f):\n" +
         Frames("kmemleak_alloc " + callers);
}

// A row is a bug, and its logs are from different boots and builds.
struct KnownBug {
  std::string signature;
  std::vector<std::string> logs;
};

const std::vector<KnownBug> kKnownBugs = {
    {"WARNING at a.c in send from one",
     {WarnLog("", "CPU: 0 PID: 77 at net/a.c:12 send+0x1c/0x90 [mod]", "send", "one x"),
      WarnLog("", "CPU: 1 PID: 9 at /tmp/3f/a.c:15 send.cold+0x5/0x20", "send.cold", "send one y"),
      WarnLog("", "net/a.c:19 at send+0x1c/0x90, CPU#1: kworker/1:0/9", "send", "one.isra.0"),
      WarnLog("", "[!skb] ./net/a.c:19 at send+0x1c/0x90, CPU#0: nfsd/80", "send", "one")}},
    {"WARNING at a.c in send from two",
     {WarnLog("", "CPU: 0 PID: 77 at net/a.c:12 send+0x1c/0x90", "send", "two")}},
    {"WARNING at a.c (ibN: bad length N) in send from one",
     {WarnLog("ib0: bad length 9\n", "CPU: 0 PID: 7 at net/a.c:20 send+0x1/0x2", "send", "one"),
      WarnLog("ib1: bad length -4\n", "net/a.c:22 at send+0x1/0x2, CPU#0: dd/9", "send", "one")}},
    {"WARNING at refcount.c (refcount_t: underflow; use-after-free.) in put from one",
     {WarnLog("refcount_t: underflow; use-after-free.\n",
              "CPU: 0 PID: 7 at lib/refcount.c:28 refcount_warn_saturate+0x1/0x2",
              "refcount_warn_saturate", "put one")}},
    {"WARNING in send from one",
     {WarnLog("", "CPU: 0 PID: 7 at send+0x1/0x2", "send", "one"),
      WarnLog("", "at send+0x1/0x2, CPU#0: dd/9", "send", "one")}},
    {"BUG: KASAN: slab-use-after-free (Read) in copy from one",
     {KasanLog("copy", "Read of size 8", "one"),
      KasanLog("__asan_memcpy", "Read of size 1400", "copy.part.0 one")}},
    {"BUG: KASAN: slab-use-after-free (Write) in copy from one",
     {KasanLog("copy", "Write of size 8", "one")}},
    {"BUG: KASAN: slab-use-after-free (Read) in copy from two",
     {KasanLog("copy", "Read of size 8", "two")}},
    {"WARNING: possible circular locking dependency detected (&a->lock, sk_lock-AF_INET)",
     {LockdepLog("circular locking dependency", "&a->lock#2", "sk_lock-AF_INET", "one"),
      LockdepLog("circular locking dependency", "sk_lock-AF_INET", "&a->lock#3", "two")}},
    {"WARNING: possible circular locking dependency detected (&a->lock, (work_completion)(&w))",
     {LockdepLog("circular locking dependency", "&a->lock", "(work_completion)(&w)", "one")}},
    {"WARNING: possible recursive locking detected (&a->lock/1) in take from one",
     {LockdepLog("recursive locking", "&a->lock/1", "&a->lock#2/1", "take one")}},
    {"unreferenced object in build from one",
     {LeakLog("0xffff888001234000 (size 64)", "__kmalloc_noprof build one"),
      LeakLog("0xffff888004321000 (size 640)", "kmalloc_reserve __alloc_skb build one")}},
    {"unreferenced object in build from two",
     {LeakLog("0xffff888001234000 (size 64)", "__kmalloc_noprof build two")}},
    {"BUG: unable to handle page fault for address: N in send from one",
     {"BUG: unable to handle page fault for address: ffff888001234000\n"
      "Oops: Oops: 0000 [#1] SMP\nRIP: 0010:send+0x1c/0x90\n" +
      CallTrace("one")}},
    {"Oops: general protection fault in send",
     {"Oops: general protection fault, maybe for address 0x1: 0000 [#1] SMP KASAN NOPTI\n"
      "RIP: 0010:send+0x1/0x2\n",
      "general protection fault: 0000 [#2] PREEMPT SMP\nRIP: 0010:send+0x3/0x4\n"}},
    {"kernel BUG at skbuff.c! (skbuff: skb_over_panic) in build from one",
     {"skbuff: skb_over_panic: text:ffffffff81000000 len:9 put:9 dev:ib0\n"
      "------------[ cut here ]------------\nkernel BUG at net/core/skbuff.c:206!\n"
      "Oops: invalid opcode: 0000 [#1] SMP\nRIP: 0010:skb_panic+0x1/0x2\n" +
      CallTrace("skb_put build one")}},
    {"BUG: scheduling while atomic in nap from one",
     {"BUG: scheduling while atomic: nfsd/80/0x00000002\n" + CallTrace("__schedule nap one"),
      "BUG: scheduling while atomic: kworker/u8:1/9/0x00000102\n" + CallTrace("schedule nap one")}},
    {"BUG: Bad page state in drop",
     {"BUG: Bad page state in process nfsd  pfn:01a2b\n" + CallTrace("bad_page drop"),
      "BUG: Bad page state in process dd  pfn:00fff\n" + CallTrace("bad_page __free_pages drop")}},
    {"BUG kmalloc-N: Object already free",
     {"BUG kmalloc-64 (Not tainted): Object already free\n",
      "BUG kmalloc-96 (Tainted: G           O      ): Object already free\n"}},
    {"rcu_sched stall under sweep",
     {"rcu: INFO: rcu_sched self-detected stall on CPU\nRIP: 0010:here+0x1/0x2\n" +
          CallTrace("loop sweep process_one_work worker_thread kthread"),
      "rcu: INFO: rcu_sched detected stalls on CPUs/tasks:\nRIP: 0010:there+0x1/0x2\n" +
          CallTrace("sweep process_scheduled_works worker_thread kthread")}},
    {"soft lockup under net_rx_action",
     {"watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [dd:70]\n" +
          CallTrace("here net_rx_action handle_softirqs __x64_sys_write do_syscall_64"),
      "watchdog: BUG: soft lockup - CPU#1 stuck for 48s! [nfsd:80]\n" +
          CallTrace("there net_rx_action handle_softirqs nfsd kthread")}},
    {"hung task in flush from one",
     {"INFO: task dd:70 blocked for more than 120 seconds.\n" + CallTrace("__schedule flush one"),
      "INFO: task cp:9 blocked in I/O wait for more than 241 seconds.\n" +
          CallTrace("__schedule io_schedule flush one")}},
    {"unregister_netdevice: waiting for ibN to become free. Usage count = N",
     {"unregister_netdevice: waiting for ib0 to become free. Usage count = 2\n",
      "unregister_netdevice: waiting for ib1 to become free. Usage count = 5\n"
      "nfsd: page allocation failure: order:4\n" +
          CallTrace("warn_alloc other")}},
    {"out of memory",
     {"dd invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0\n" +
          CallTrace("one"),
      "sh invoked oom-killer: gfp_mask=0xdc0(GFP_KERNEL|__GFP_ZERO), order=0, oom_score_adj=0\n" +
          CallTrace("two")}},
    {"OOM killer for a large block in build from one",
     {"dd invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=3, oom_score_adj=0\n" +
      CallTrace("dump_header out_of_memory __alloc_pages_noprof ___kmalloc_large_node "
                "kmalloc_reserve __alloc_skb build one")}},
    {"Kernel panic - not syncing: stop in one",
     {"Kernel panic - not syncing: stop\n" + CallTrace("dump_stack_lvl panic one x"),
      "Kernel panic - not syncing: stop\n" + CallTrace("dump_stack_lvl vpanic panic one y")}},
    {"Kernel panic - not syncing: stop in two",
     {"Kernel panic - not syncing: stop\n" + CallTrace("dump_stack_lvl panic two")}},
};

TEST(Signature, EachBugHasItsOwnWhateverTheBootOrBuild) {
  for (const KnownBug& bug : kKnownBugs) {
    for (const std::string& log : bug.logs) {
      std::string stamped;
      for (const std::string_view line : Lines(log)) {
        stamped.append("[   12.345678] ").append(line).append("\r\n");
      }
      for (const std::string& console : {log, stamped}) {
        const std::vector<KernelReport> reports = FindKernelReports(console);
        EXPECT_EQ(reports.size(), 1) << console;
        EXPECT_EQ(reports.empty() ? "" : Signature(reports[0]), bug.signature) << console;
      }
    }
  }
}

}  // namespace
}  // namespace fraglab

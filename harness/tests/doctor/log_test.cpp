// The logs are written for these tests, in the forms that kernels of each age print.

#include "doctor/log.h"

#include "tests/doctor/reading.h"

namespace fraglab::doctor {
namespace {

using testing::ElementsAreArray;

struct Example {
  const char* name;
  std::string log;
  std::vector<std::string> failures;
};

const std::vector<Example> kExamples = {
    {"2.4", "__alloc_pages: 3-order allocation failed (gfp=0x20/0)\n", {"3  unknown"}},
    {"2.6",
     "rpciod/0: page allocation failure. order:5, mode:0x4020\n"
     "Pid: 801, comm: rpciod/0 Not tainted 2.6.35 #1\n"
     "Call Trace:\n"
     " [<ffffffff810a0001>] __alloc_pages_nodemask+0x5a1/0x640\n"
     " [<ffffffff812a0002>] ? ipoib_cm_alloc_rx_skb+0x10/0x90 [ib_ipoib]\n"
     " [<ffffffff812a0003>] __alloc_skb+0x6a/0x160\n"
     " [<ffffffff812d0004>] ip_append_data+0x62e/0xa10\n",
     {"5 rpciod/0 send"}},
    {"RHEL 4",
     "nfsd: page allocation failure. order:4, mode:0x20\n"
     "Call Trace:<ffffffff80150001>{__alloc_pages+768} <ffffffff80150002>{kmem_getpages+36}\n"
     "       <ffffffff802a0003>{alloc_skb+92} <ffffffffa0100004>{:sunrpc:svc_sendto+12}\n",
     {"4 nfsd send"}},
    {"RHEL 6, in an interrupt",
     "swapper: page allocation failure. order:1, mode:0x20\n"
     "Call Trace:\n"
     " <IRQ>  [<ffffffff81120001>] ? __alloc_pages_nodemask+0x77f/0x940\n"
     " [<ffffffffa0200002>] ? ipoib_cm_alloc_rx_skb+0x33/0x2e0 [ib_ipoib]\n"
     " <EOI>  [<ffffffff81480003>] ? tcp_sendmsg+0x10/0xa20\n",
     {"1 swapper receive"}},
    {"a bystander's send",
     "dd: page allocation failure: order:2, mode:0x20\n"
     " <IRQ>  [<ffffffff81120001>] warn_alloc_failed+0xf0/0x160\n"
     " [<ffffffffa0200002>] some_timer+0x33/0x2e0\n"
     " <EOI>  [<ffffffff81480003>] tcp_sendmsg+0x10/0xa20\n",
     {"2 dd other"}},
    {"6.x",
     "kworker/u8:2: page allocation failure: order:4, mode:0x40820(GFP_ATOMIC|__GFP_COMP), "
     "nodemask=(null),cpuset=/,mems_allowed=0\n"
     "CPU: 1 UID: 0 PID: 77 Comm: kworker/u8:2 Not tainted 6.12.0 #1\n"
     "Call Trace:\n <TASK>\n dump_stack_lvl+0x53/0x70\n warn_alloc+0x161/0x1e0\n"
     " __alloc_pages_slowpath.constprop.0+0xd11/0xe40\n ___kmalloc_large_node_noprof+0x78/0x110\n"
     " skb_checksum_help.cold+0x4b/0x150\n </TASK>\nMem-Info:\n",
     {"4 kworker/u8:2 send"}},
    {"ARM",
     "smbd: page allocation failure: order:4, mode:0x20\n"
     "[<c0010001>] (unwind_backtrace) from [<c0090002>] (warn_alloc_failed+0xd4/0x114)\n"
     "[<c0090002>] (warn_alloc_failed) from [<c0300003>] (__alloc_skb+0x58/0x100)\n"
     "[<c0300003>] (__alloc_skb) from [<c0310004>] (sock_alloc_send_pskb+0x1/0x2)\n",
     {"4 smbd send"}},
    {"look-alikes",
     "a.out: page allocation failure: order:0, mode:0x20\n __alloc_skb+0x1/0x2\n "
     "tcp_sendmsg+0x1/0x2\n"
     "fio: page allocation failure: order:4, mode:0x20\n __kmalloc+0x1/0x2\n "
     "nvme_queue_rq+0x1/0x2\n"
     "kworker/0:1: page allocation failure: order:4, mode:0xd0\n __kmalloc+0x1/0x2\n"
     " mlx4_ib_create_qp+0x1/0x2 [mlx4_ib]\n ipoib_cm_tx_start+0x1/0x2\n "
     "dev_hard_start_xmit+0x1/0x2\n",
     {"0 a.out other", "4 fio other", "4 kworker/0:1 other"}},
    {"a local socket",
     "sshd: page allocation failure: order:4, mode:0x20\n __alloc_skb+0x1/0x2\n"
     " sock_alloc_send_pskb+0x1/0x2\n unix_stream_sendmsg+0x1/0x2\n sock_sendmsg+0x1/0x2\n",
     {"4 sshd other"}},
    {"no header",
     "Call Trace:\n dump_stack+0x1/0x2\n warn_alloc+0x1/0x2\n __ip_append_data.isra.0+0x1/0x2\n"
     "Call Trace:\n warn_alloc+0x1/0x2\n",
     {"-  send", "-  unknown"}},
    {"other reports",
     "INFO: task dd:12 blocked for more than 120 seconds.\nCall Trace:\n __alloc_pages+0x1/0x2\n"
     "Call Trace:\n dump_stack+0x1/0x2\n dump_header+0x1/0x2\n __alloc_pages+0x1/0x2\n"
     "dd: page allocation stalls for 10001ms, order:0, mode:0x20\n warn_alloc+0x1/0x2\n"
     "rcu: INFO: rcu_sched self-detected stall on CPU\n __kmalloc+0x1/0x2\n tcp_sendmsg+0x1/0x2\n"
     "We saw a page allocation failure yesterday.\nsymptom: page allocation failure messages\n",
     {}},
};

uint64_t Sends(std::string_view log) {
  return std::ranges::count(Read(log).failures, Path::kSend, &AllocationFailure::path);
}

const std::vector<std::string> kPrefixes = {"",
                                            "[   12.345678] ",
                                            "[12.345678][ T123] ",
                                            "<12>[    1.000000] ",
                                            "4,17,1200,-;",
                                            "[Tue Aug 24 10:00:00 2010] ",
                                            "[2026-01-02T03:04:05,000001+00:00] ",
                                            "Aug  4 10:00:00 node-1 kernel: ",
                                            "<4>Aug 24 10:00:00 n1 kernel: [    1.000000] ",
                                            "2026-01-02T03:04:05.123456+01:00 n1 kernel: ",
                                            "[    1.000000] n1 kernel: ",
                                            "2026-01-02T03:04:05,000001+00:00 ",
                                            "03:04:05 ",
                                            "17:[    1.000000] ",
                                            "<4>1 2026-01-02T03:04:05Z n1 kernel - - - ",
                                            "kern  :warn  : [    1.000000] ",
                                            "\t"};

TEST(Log, EveryAgeIsReadWhateverItsLoggerAndHoweverItWasPasted) {
  for (const Example& example : kExamples) {
    for (const std::string& prefix : kPrefixes) {
      const std::string log = EachLine(example.log, prefix);
      std::vector<std::string> pasted = {
          log, "\xef\xbb\xbfSee this:\n\n" + EachLine(log, "> > ", "\r\n"),
          EachLine(log, "\x1b[32m", std::string("\x1b[0m\0\xff", 6)),
          EachLine(Wrapped(log, 72, true), "> ", ""), log.substr(0, log.size() - 1)};
      if (prefix.size() > 1) {
        pasted.push_back(Wrapped(log, 80, false));
        pasted.push_back(Wrapped(log, 60, true));
      }
      for (const std::string& text : pasted) {
        ASSERT_THAT(Failures(text, 7), ElementsAreArray(example.failures)) << example.name << "\n"
                                                                           << text;
      }
    }
  }
}

TEST(Log, AHeaderMayBeWrappedAtAnySpaceOrFolded) {
  const std::string log = kExamples[5].log;
  for (size_t at = 0; (at = log.find(' ', at + 1)) < log.find('\n');) {
    EXPECT_THAT(Failures(std::string(log).replace(at, 1, "\n")),
                ElementsAreArray(kExamples[5].failures))
        << at;
  }
  std::string folded = "Aug 24 10:00:00 n1 kernel: ";
  for (const std::string_view line : Lines(log)) {
    folded.append(line).append("#012");
  }
  EXPECT_THAT(Failures(folded), ElementsAreArray(kExamples[5].failures));
  EXPECT_EQ(Read(folded).failures.at(0).flags, "GFP_ATOMIC|__GFP_COMP");
}

TEST(Log, ACutNeverMakesASendOfSomethingElse) {
  for (const Example& example : kExamples) {
    if (example.failures == std::vector<std::string>{"4 sshd other"}) {
      continue;  // only its last frames tell it from a send
    }
    for (size_t size = 0; size < example.log.size(); ++size) {
      ASSERT_LE(Sends(example.log.substr(0, size)), Sends(example.log)) << example.name << size;
    }
  }
}

TEST(Log, AnExcerptGivesWhatItsLogDid) {
  std::string all;
  for (const Example& example : kExamples) {
    for (const char* prefix : {"", "Aug 24 10:00:00 n1 kernel: [ 12.5] "}) {
      const std::string log = EachLine(example.log, prefix);
      EXPECT_EQ(Failures(Read(log).excerpt.text()), Failures(log)) << example.name;
      all += log + "Aug 24 10:00:01 n1 CRON[7]: (root) CMD (backup --key hunter2)\n";
    }
  }
  EXPECT_EQ(Sends(Read(all).excerpt.text()), Sends(all));
  EXPECT_THAT(Failures(all), testing::Each(testing::Not(testing::HasSubstr("hunter2"))));
  EXPECT_EQ(Read(all).excerpt.text().find("hunter2"), std::string::npos);
}

TEST(Log, AllAreCountedThoughOnlySomeAreListed) {
  std::string log;
  for (size_t i = 0; i <= LogFacts::kMostListed; ++i) {
    log += kExamples[0].log;
  }
  const LogFacts facts = Read(log);
  EXPECT_EQ(facts.failures.size(), LogFacts::kMostListed);
  EXPECT_EQ(facts.FailureCount(), LogFacts::kMostListed + 1);
}

TEST(Log, AMountIsEarlyOnlyBeforeItsLink) {
  const std::string waits =
      "Aug 24 23:59:50 n1 kernel: [   10.000000] ADDRCONF(NETDEV_UP): ib0: link is not ready\n";
  const std::string mount = "Aug 24 23:59:55 n1 mount[12]: mount.nfs: Network is unreachable\n";
  const std::string ready =
      "Aug 25 00:00:35 n1 kernel: [   55.000000] ADDRCONF(NETDEV_CHANGE): ib0: link becomes "
      "ready\n";
  EXPECT_EQ(Read(waits + mount + ready).early_mount.value().seconds, 40);
  EXPECT_EQ(Read(mount + "Aug 25 00:00:05 n1 systemd-networkd[3]: ib1: Gained carrier\n")
                .early_mount.value()
                .link,
            "ib1");
  EXPECT_EQ(Read(waits + mount).early_mount.value().seconds, std::nullopt);
  const std::string later = "Aug 25 00:00:40" + mount.substr(15);
  EXPECT_FALSE(Read(waits + ready + later).early_mount);
  EXPECT_FALSE(
      Read(ready + "Aug 25 00:00:36 n1 kernel: ib1: link is not ready\n" + later).early_mount);
  EXPECT_FALSE(Read(waits +
                    "Aug 24 23:59:55 n1 systemd[1]: Mounting NFSD configuration filesystem...\n" +
                    ready)
                   .early_mount);
  EXPECT_FALSE(Read(mount + "Aug 25 00:00:05 n1 kernel: eth0: link becomes ready\n").early_mount);
}

}  // namespace
}  // namespace fraglab::doctor

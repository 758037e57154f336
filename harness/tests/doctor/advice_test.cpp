// What doctor makes of whole reports, and whether its advice fits what they show.

#include <fmt/format.h>

#include "tests/doctor/reading.h"

namespace fraglab::doctor {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// A frame is a name, or "name module".
std::string Trace(const std::vector<std::string>& frames) {
  std::string text = "Call Trace:\n";
  for (const std::string& frame : frames) {
    const std::vector<std::string_view> words = Words(frame);
    text += fmt::format(" {}+0x1a/0x90{}\n", words[0],
                        words.size() > 1 ? fmt::format(" [{}]", words[1]) : "");
  }
  return text;
}

Host Logged(const std::string& log) {
  return Pasted(EachLine(log, "[  100.000000] "));
}

std::string Hung(const std::string& task, std::vector<std::string> frames) {
  frames.insert(frames.begin(), {"__schedule", "schedule"});
  return fmt::format(
      "INFO: task {0}:412 blocked for more than 122 seconds.\n"
      "task:{0} state:D stack:0 pid:412 ppid:2\n{1}",
      task, Trace(frames));
}

std::string Failure(int order, std::vector<std::string> frames) {
  frames.insert(frames.begin(), {"dump_stack", "warn_alloc", "__alloc_pages"});
  return fmt::format("dd: page allocation failure: order:{}, mode:0x20\n{}", order, Trace(frames));
}

TEST(Advice, AHungTaskIsSaidToWaitForWhatItDoes) {
  const std::map<std::string, std::string> logs = {
      {"hung-on-server", Hung("cp", {"io_schedule", "folio_wait_writeback",
                                     "filemap_write_and_wait_range", "nfs_wb_all nfs"})},
      {"hung-on-storage", Hung("nfsd", {"xlog_wait_on_iclog xfs", "xfs_file_fsync xfs",
                                        "nfsd_commit nfsd", "nfsd nfsd"})},
      {"hung-on-lock", Hung("cp", {"rwsem_down_read_slowpath", "down_read", "nfs_start_io_read nfs",
                                   "nfs_file_read nfs"})},
      {"hung-on-workqueue", Hung("nfsd", {"wait_for_completion", "__flush_workqueue",
                                          "nfsd4_create_session nfsd", "nfsd nfsd"})},
      {"", Hung("mysqld", {"io_schedule", "ext4_sync_file ext4"})}};
  for (const auto& [id, log] : logs) {
    EXPECT_EQ(Troubles(Logged(log)), id) << log;
    EXPECT_EQ(Troubles(Pasted(Read(log).excerpt.text() + "[ 1.0] x\n")), id) << log;
    EXPECT_EQ(Read(log).FailureCount(), 0);
  }
  EXPECT_THAT(Found(Logged(logs.at("hung-on-storage")), "hung-on-storage").title,
              HasSubstr("task nfsd hangs"));
}

TEST(Advice, TheRingTellsAStuckQueueFromOneThatWasNotWoken) {
  const auto troubles = [](int head, int tail) {
    return Troubles(Logged(fmt::format(
        "ib2: transmit timeout: latency 9000 msecs\nib2: queue stopped 1, tx_head {}, tx_tail {}\n",
        head, tail)));
  };
  EXPECT_EQ(troubles(900, 772), "ipoib-queue-stuck");
  EXPECT_EQ(troubles(900, 900), "ipoib-queue-empty");
}

TEST(Advice, OnlyALinkThatTheInputShowsIsNamed) {
  const std::string send =
      EachLine(Failure(5, {"__alloc_skb", "sock_alloc_send_pskb", "__ip_append_data"}), "[ 1.0] ");
  const std::string link = "7: ibs3: <UP> mtu 65520 qdisc mq\n";
  const auto command = [](const std::string& text) {
    return Found(Pasted(text), "allocation-failure-send").command;
  };
  EXPECT_THAT(command(send), Not(ContainsRegex("ib0|mtu")));
  EXPECT_EQ(command(send + link), "ip link set ibs3 mtu 32000");
  EXPECT_THAT(
      command(EachLine(Failure(4, {"skb_copy", "wet_xmit wet", "dev_hard_start_xmit"}), "[ 1.0] ") +
              link),
      Not(HasSubstr("mtu")));
}

TEST(Advice, AFailedJoinIsExplainedByItsStatusAndGroup) {
  std::set<std::string> advice;
  for (const auto& [key, status] :
       {std::pair{"ffff", -22}, {"ffff", -110}, {"ffff", -11}, {"8000", -22}}) {
    const Host host = Logged(fmt::format(
        "ib0: multicast join failed for ff12:401b:{}:0000:0000:0000:ffff:ffff, status {}\n", key,
        status));
    advice.insert(Found(host, "multicast-join-failed").advice);
  }
  EXPECT_EQ(advice.size(), 4);
}

TEST(Advice, AnOutageHasItsLengthAndOnlyASoftMountLosesWrites) {
  const std::string waits = "[ 100.0] nfs: server store not responding, still trying\n";
  const Finding over =
      Found(Pasted(waits + "[ 120.0] nfs: server other OK\n" + "[ 195.0] nfs: server store OK\n"),
            "nfs-timeouts");
  EXPECT_THAT(over.evidence, HasSubstr("it ended after 95 s"));
  EXPECT_THAT(over.advice, Not(HasSubstr("fraglab scan")));
  EXPECT_THAT(Found(Pasted(waits), "nfs-timeouts").evidence, HasSubstr("does not show it ending"));
  const std::string gave_up = "[ 100.0] nfs: server store not responding, timed out\n";
  EXPECT_THAT(Found(Pasted(gave_up), "nfs-timeouts").advice, HasSubstr("fraglab scan"));
  EXPECT_THAT(Found(Pasted(gave_up + "store:/x /x nfs hard 0 0\n"), "nfs-timeouts").advice,
              AllOf(HasSubstr("If a mount was still soft"), HasSubstr("hard now")));
}

TEST(Advice, FreeListsTellFragmentedFromFull) {
  const auto report = [](const std::string& lists) {
    return Logged(Failure(3, {"__alloc_skb", "tcp_sendmsg"}) +
                  "Mem-Info:\nNode 0 Normal free:1kB min:60000kB low:1kB\n"
                  "Node 0 DMA: 1*4kB (U) 0*8kB 0*16kB 0*32kB = 4kB\n" +
                  lists);
  };
  EXPECT_EQ(Troubles(report("Node 0 Normal: 90000*4kB (UM) 70*8kB (U) 9*16kB (U) 0*32kB = 1kB\n")),
            "allocation-failure-send memory-fragmented");
  EXPECT_EQ(Troubles(report("Node 0 Normal: 9000*4kB (UM) 70*8kB (U) 9*16kB (U) 0*32kB = 1kB\n")),
            "allocation-failure-send memory-full");
  EXPECT_EQ(Troubles(report("Node 0 Normal: 90000*4kB (UM) 0*8kB 0*16kB 50*32kB (M) = 1kB\n")),
            "allocation-failure-send");
  EXPECT_EQ(Troubles(report("Node 0 Normal: 90000*4kB (UM) 0*8kB 0*16kB 50*32kB (C) = 1kB\n")),
            "allocation-failure-send memory-fragmented");
}

TEST(Advice, FreeListsAreNotJudgedByWhatOnlyOthersNeed) {
  const std::string lists = "Node 0 Normal: 90000*4kB 0*8kB 0*16kB 0*32kB 9*64kB 0*128kB = 1kB\n";
  EXPECT_EQ(Troubles(Logged(Failure(5, {"drm_alloc"}) + lists)), "");
  EXPECT_EQ(Troubles(Logged(Failure(5, {"tcp_sendmsg"}) + lists)),
            "allocation-failure-send memory-fragmented");
}

TEST(Advice, OtherProgramsAreNotTakenForNfsAndItsOwnAreHeard) {
  const auto troubles = [](const std::string& line) {
    return Troubles(Pasted("Mar  3 09:00:01 n1 " + line + "\n"));
  };
  EXPECT_EQ(troubles("smbd[1]: LDAP server ldap01 not responding, timed out"), "");
  EXPECT_EQ(troubles("svc_backup[22]: job failed"), "");
  EXPECT_EQ(troubles("mount[5]: mount.nfs: frobbing failed"), "unknown-messages");
  EXPECT_EQ(troubles("kernel: kernel BUG at fs/nfs/write.c:12!"), "kernel-report");
}

TEST(Advice, EachZoneOfEachNodeIsJudgedApart) {
  const Host host = Pasted(
      "Node 0, zone DMA32 9 9 9 9 2 1 0 0 0 0 0\nNode 0, zone Normal 9 9 9 9 3 0 0 0 0 0 0\n"
      "Node 1, zone Normal 500000 9000 0 0 0 0 0 0 0 0 0\n");
  EXPECT_EQ(Troubles(host), "memory-fragmented");
  EXPECT_THAT(Found(host, "memory-fragmented").title, HasSubstr("zone Normal of node 1"));
}

TEST(Advice, ADaemonsErrorIsKnownInItsOwnLogAndInSyslog) {
  const std::string refused =
      "mcmr_rcv_join_mgrp: ERR 1B11: Port 0x0002c90300001234 (n3 HCA-1) failed to join "
      "non-existing multicast group with MGID ff12:401b:ffff::ffff:ffff, insufficient components "
      "specified for implicit create (comp_mask 0x10083)\n";
  EXPECT_EQ(Troubles(Pasted("Mar 03 09:00:01 123456 [7A1B2700] 0x01 -> " + refused)),
            "multicast-join-failed");
  EXPECT_EQ(Troubles(Pasted("Mar  3 09:00:01 sm1 OpenSM[77]: " + refused)),
            "multicast-join-failed");
}

}  // namespace
}  // namespace fraglab::doctor

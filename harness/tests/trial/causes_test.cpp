#include "trial/causes.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kinds/workloads.h"
#include "result/cause.h"

namespace fraglab {
namespace {

std::string Line(int pid, double time, const std::string& body) {
  return fmt::format("  kworker/u4:1-{} [000] ..... {:.6f}: {}\n", pid, time, body);
}

std::string Refusal(int task, double time, int allocating_pid = 7) {
  return Line(allocating_pid, time,
              "mm_page_alloc: page=0 pfn=0x0 order=5 migratetype=0 gfp_flags=GFP_NOFS") +
         Line(allocating_pid, time, "<stack trace>") + " => __ip_append_data\n" +
         Line(7, time, fmt::format("xprt_transmit: task:{}@1 xid=0x1 seqno=0 status=-105", task));
}

// Of the first 4096 bytes, from 8 s to 10 s.
std::string Timeout(int task, const char* flags = "ASYNC|SOFT") {
  return Line(9, 10,
              fmt::format("rpc_call_rpcerror: task:{}@1 tk_status=-5 rpc_status=-110", task)) +
         Line(
             9, 10,
             fmt::format(
                 "rpc_stats_latency: task:{}@1 xid=0x1 nfsv3 WRITE backlog=0 rtt=0 execute=2000000",
                 task)) +
         Line(9, 10,
              fmt::format(
                  "rpc_task_call_done: task:{}@1 flags={} runstate=RUNNING status=-5 action=f",
                  task, flags)) +
         Line(9, 10,
              "nfs_writeback_done: error=-5 fileid=00:13:2 fhandle=0x1 offset=0 count=4096 res=0 "
              "stable=UNSTABLE");
}

uint64_t Explained(const std::string& trace, DamageKind kind = DamageKind::kHole) {
  return ExplainedBytes(
      {.damage = {{1024, 8192, kind}}, .failed_writes = FailedWrites(ParseTrace(trace))});
}

TEST(Causes, LinkAnAllocationToTheWriteThatItCost) {
  const auto writes = FailedWrites(ParseTrace(Refusal(2, 8.5) + Refusal(1, 9) + Timeout(1), 100));
  ASSERT_EQ(writes.size(), 1);
  const FailedWrite& write = writes[0];
  EXPECT_EQ(std::tie(write.refused, write.refused_others, write.refused_at, write.order),
            std::tuple(1, 1, 109, 5));
  EXPECT_EQ(write.caller + " " + write.rpc_error + " " + write.error,
            "__ip_append_data ETIMEDOUT EIO");
}

TEST(Causes, ExplainOnlyTheBytesOfTheWriteAndThemOnce) {
  EXPECT_EQ(Explained(Refusal(1, 9) + Timeout(1)), 3072);
  EXPECT_EQ(Explained(Refusal(2, 9) + Timeout(1) + Timeout(2)), 3072);
}

TEST(Causes, ExplainNothingWhereALinkIsMissing) {
  EXPECT_EQ(Explained(Timeout(1)), 0);
  EXPECT_EQ(Explained(Refusal(1, 9)), 0);
  EXPECT_EQ(Explained(Refusal(2, 7.9) + Timeout(1)), 0) << "before the WRITE began";
  EXPECT_EQ(Explained(Refusal(1, 9, 8) + Timeout(1)), 0) << "another thread's allocation";
  EXPECT_EQ(Explained(Refusal(1, 9) + Timeout(1, "ASYNC|SOFT|SENT")), 0) << "it did leave";
  EXPECT_EQ(Explained(Refusal(1, 9) + Timeout(1), DamageKind::kGarbled), 0);
}

TEST(Views, DifferByTheBytesThatOnlyOneHas) {
  EXPECT_EQ(BytesOnlyIn({{0, 10}, {20, 10}, {50, 5}}, {{5, 20}, {28, 1}}), 5 + 4 + 5);
}

}  // namespace
}  // namespace fraglab

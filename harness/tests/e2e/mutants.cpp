// Breaks the fix series in one way at a time. The case meant for each must notice it.

#include "tests/e2e/guests.h"
#include "util/paths.h"

namespace fraglab {
namespace {

// `from` becomes `to` wherever the patches have it. Both have the same number of lines.
struct Mutant {
  std::string name;
  std::string from;
  std::string to;
  std::string failing_case;  // the end of its name
  std::string suite = "net_memfrag";
  std::string kernel_report;          // in place of a case: text that the report must have
  std::vector<std::string> scenario;  // in place of a suite: arguments of a trial that must stall
};

void PrintTo(const Mutant& mutant, std::ostream* out) {
  *out << mutant.from;
}

const std::vector<Mutant> kMutants = {
    {"ChainIsNotFragmented", "flags |= SKBFL_MUST_FRAGMENT;", "flags |= 0;",
     "ip_append.fallback_ipv4.uncorked, order 4"},
    {"Ipv6ChainIsNotFragmented", "+\t\t     (skb_has_frag_list(skb) &&", "+\t\t     (false &&",
     "ip_append.fallback_ipv6.uncorked, order 4"},
    {"DfIsLeftSet", "if (skb->ignore_df)", "if (false)",
     "ip_append.fallback_ipv4.uncorked, order 4"},
    {"LimitIsLostBetweenWrites", "+\t\tmtu = cork->fallback_mtu;", "+\t\tmtu += 0;",
     "ip_append.fallback_ipv4.corked, order 4"},
    // A cork on the stack is still cleared, or what it held could crash an earlier case.
    {"LimitOutlivesTheDatagram", "cork->fallback_mtu = 0;",
     "if (cork != &inet_sk(sk)->cork.base) cork->fallback_mtu = 0;",
     "ip_append.fallback_sequence_ipv4"},
    // UDP sums the first buffer of a chain itself, so only a later one shows this.
    {"ChecksumIsLeftToTheDevice", "+\t\t\t\tcsummode = CHECKSUM_NONE;",
     "+\t\t\t\tcsummode = CHECKSUM_PARTIAL;",
     "ip_append.fallback_ipv4.corked, pressure starts after the first buffer"},
    {"ForbiddenFragments", "cork->length + fragheaderlen > mtu)", "false)",
     "ip_append.unchanged_ipv4.fragmenting forbidden by PMTUDISC_DO, uncorked"},
    {"GsoFallsBack", "|| cork->gso_size ||", "||",
     "ip_append.unchanged_ipv4.fragmenting forbidden by UDP_SEGMENT"},
    {.name = "OomKillerIsWoken",
     .from = "gfp |= __GFP_NORETRY |",
     .to = "gfp |=",
     .kernel_report = "invoked oom-killer"},
    {"FirstAttemptGivesUpEarly", "+\t\t\tif (unlikely(cork->fallback_mtu)) {",
     "+\t\t\tif (cork->fallback_mtu || (!skb_prev && alloclen > PAGE_SIZE)) {",
     "ip_append.unchanged_first_attempt_ipv4"},
    {"EarlierBufferIsCutShort", "keep = skb_prev->len - fraggap;", "keep = maxfraglen;",
     "ip_append.fallback_ipv4.corked, pressure starts when the first IPv4 buffer is full"},
    {"StraightDownToAPage", "get_order(SKB_HEAD_ALIGN(size)) - 1", "0",
     "ip_append.fallback_ipv4.uncorked, order 4"},
    {"CopiesAreLarge", "(PAGE_SIZE / 2)", "65535",
     "ip_append.fallback_ipv6.uncorked, destination options"},
    {"SharedPagesAreNotCopied", "skb_copy_ubufs(skb, GFP_ATOMIC | __GFP_NOWARN)", "0",
     "shared_frags.fallback_ipv4.one segment"},
    {"SegmentsAreStillLinearized", "skb_unshare_frags(nskb, features)", "true",
     "shared_frags.fallback_ipv4.segmented"},
    {"NothingIsCounted", "\tIP_INC_STATS(net, IPSTATS_MIB_OUTALLOCFALLBACKS);", "",
     "udp_fallback.sh.fallback_ipv4_is_counted", "udp_fallback"},
    {.name = "ReceiveHeadIsLarge",
     .from = "IPOIB_CM_HEAD_SIZE, gfp)",
     .to = "IPOIB_CM_HEAD_SIZE + 512, gfp)",
     .scenario = {"receive-stall"}},
    {.name = "DatagramsCopyIsLarge",
     .from = "(room + head,",
     .to = "(room + head + PAGE_SIZE,",
     .scenario = {DataDir() / "qemu/plans/guarantee/variations.toml", "--case",
                  "reconnect-server"}},
    {.name = "NoSpares",
     .from = "max_send_sge > MAX_SKB_FRAGS)",
     .to = "max_send_sge > 0)",
     .scenario = {"few-sges", "--case", "16"}},
    {.name = "OneSgeHasNoSg",
     .from = "+\tdev->features |= NETIF_F_SG;",
     .to = "+\tdev->features |= init_attr.cap.max_send_sge > 1 ? NETIF_F_SG : 0;",
     .scenario = {"few-sges", "--case", "1"}},
    {"DelayClearsTheError", " && !READ_ONCE(task->tk_rpc_status)", "",
     "softerr_unsent_remove_fails", "nfs_single_pages"},
    {"RequestsArrayIsContiguous", "n <= PAGE_SIZE / sizeof(*bvec)", "n",
     "fallback_unaligned_1m_write", "nfs_single_pages"},
    {"SocketsArrayIsContiguous", "kvcalloc(RPCSVC", "kcalloc(RPCSVC", "fallback_new_connection",
     "nfs_single_pages"},
    {"ThreadIsContiguous", "kvzalloc_node(", "kzalloc_node(", "fallback_new_thread",
     "nfs_single_pages"},
};

class Mutants : public Guests, public testing::WithParamInterface<Mutant> {
 protected:
  // Writes the series to ./mutant, and returns the number of changes.
  int Mutate(const Mutant& mutant, const fs::path& series = DataDir() / "patches/6.12/fix") {
    int changes = 0;
    for (const fs::path& path : fs::directory_iterator(series)) {
      std::string text = ReadFile(path);
      for (size_t at = 0; (at = text.find(mutant.from, at)) != std::string::npos; ++changes) {
        text.replace(at, mutant.from.size(), mutant.to);
        at += mutant.to.size();
      }
      Given("mutant" / path.filename(), text);
    }
    return changes;
  }
};

// Or a suite that always fails would catch them all.
TEST_F(Guests, TheSeriesItselfPassesTheMutantsSuites) {
  EXPECT_EQ(RunFraglab({"--variant", "patched", "--suite", "net_memfrag", "--suite", "udp_fallback",
                        "--suite", "nfs_single_pages"}),
            0)
      << Printed();
}

// A mutant that does not apply or compile gives 2, and so is not taken for caught. Nor is one that
// only makes a boot or some other case fail.
TEST_P(Mutants, IsCaught) {
  const Mutant& mutant = GetParam();
  ASSERT_GT(Mutate(mutant), 0) << "the series no longer has: " << mutant.from;
  if (!mutant.scenario.empty()) {
    std::vector<std::string> arguments = mutant.scenario;
    arguments.insert(arguments.end(),
                     {"--series", "mutant", "--variant", "patched", "--trials", "1"});
    ASSERT_EQ(RunFraglab(arguments), 1) << Printed();
    const nlohmann::json trial = Result().at("trials").at(0);
    EXPECT_EQ(trial.at("outcome"), "stalled");
    EXPECT_GT(trial.at("allocation_failures"), 0);
    return;
  }
  ASSERT_EQ(RunFraglab({"--series", "mutant", "--variant", "patched", "--suite", mutant.suite}), 1)
      << Printed();
  const nlohmann::json suite = Result().at("suites").at(0);
  if (!mutant.kernel_report.empty()) {
    EXPECT_THAT(suite.at("oops").get<std::string>(), testing::HasSubstr(mutant.kernel_report))
        << Printed();
    return;
  }
  std::vector<std::string> statuses;
  for (const nlohmann::json& test : suite.at("cases")) {
    if (test.at("name").get<std::string>().ends_with(mutant.failing_case)) {
      statuses.push_back(test.at("status"));
    }
  }
  EXPECT_THAT(statuses, testing::ElementsAre("fail")) << mutant.failing_case << '\n' << Printed();
}

// The race is too narrow to meet, so both kernels wait in the middle of it.
TEST_F(Mutants, ALostWakeUpIsCaught) {
  const std::vector<std::string> run = {"sparse-write",
                                        "--set",
                                        "link.type=ethernet",
                                        "--set",
                                        "workload.timeout=20",
                                        "--series",
                                        "mutant",
                                        "--variant",
                                        "patched",
                                        "--trials",
                                        "4"};
  ASSERT_EQ(Mutate({.from = "+\tif (!sock_writeable(sk)) {",
                    .to = "+\tif (!sock_writeable(sk)) { mdelay(100);"}),
            1);
  EXPECT_EQ(RunFraglab(run), 0) << Printed();
  ASSERT_EQ(Mutate({.from = "sk->sk_write_space(sk);", .to = ""}, dir() / "mutant"), 1);
  EXPECT_EQ(RunFraglab(run), 1) << Printed();
  // A guest that died would give 1 too.
  const nlohmann::json trials = Result().at("trials");
  for (const nlohmann::json& trial : trials) {
    EXPECT_THAT(trial.at("outcome").get<std::string>(),
                testing::AnyOf("clean", "stalled", "corrupt"));
  }
}

// TCP gets over the drops, so the trial may be clean.
TEST_F(Mutants, AQueueThatRunsOutOfSparesIsCaught) {
  const auto dropped = [&](const Mutant& mutant) {
    EXPECT_GT(Mutate(mutant), 0);
    EXPECT_LE(RunFraglab({"few-sges", "--case", "16", "--series", "mutant", "--variant", "patched",
                          "--trials", "1"}),
              1)
        << Printed();
    const nlohmann::json trial = Result().at("trials").at(0);
    EXPECT_THAT(trial.at("outcome").get<std::string>(), testing::AnyOf("clean", "stalled"));
    EXPECT_GT(trial.at("allocation_failures"), 0);
    return trial.at("counters").value("client.tx_dropped", 0);
  };
  EXPECT_EQ(dropped({.from = "unlikely(linear)", .to = "unlikely(linear)"}), 0);
  EXPECT_GT(dropped({.from = "unlikely(linear)", .to = "false"}), 0);
}

INSTANTIATE_TEST_SUITE_P(Fix, Mutants, testing::ValuesIn(kMutants),
                         [](const auto& row) { return row.param.name; });

}  // namespace
}  // namespace fraglab

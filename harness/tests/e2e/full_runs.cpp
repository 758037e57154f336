// Runs that take too long for CI: the other base, debug kernels and the whole catalogue.

#include "scenario/load.h"
#include "tests/e2e/guests.h"
#include "util/paths.h"
#include "util/regex.h"

namespace fraglab {
namespace {

using nlohmann::json;

class Full : public Guests {
 protected:
  std::vector<std::string> Verdicts() const {
    std::vector<std::string> verdicts;
    const json run = Result();
    for (const json& scenario : run["scenarios"]) {
      verdicts.push_back(scenario["verdict"]);
    }
    return verdicts;
  }
};

TEST_F(Full, TheSeriesWorksOnTheNewestKernel) {
  EXPECT_EQ(RunFraglab({"--kernel", "7.3", "--suites", "sparse-write", "sparse-write-ipv6",
                        "nfsd-read-stall"}),
            0)
      << Printed();
  EXPECT_THAT(Verdicts(), testing::ElementsAre("fixed", "fixed", "fixed"));
  EXPECT_THAT(Result()["variants"].at(0)["release"], testing::StartsWith("7.3."));
}

TEST_F(Full, DebugKernelsReportNothing) {
  EXPECT_EQ(RunFraglab({"--debug", "--variant", "patched", "--trials", "1", "--suites",
                        "sparse-write", "sparse-write-ipv6", "nfsd-read-stall", "tcp-write-stall"}),
            0)
      << Printed();
  EXPECT_THAT(ReadFile(Latest() / Result()["trials"].at(0)["consoles"].at(0)),
              testing::AllOf(testing::HasSubstr("KernelAddressSanitizer initialized"),
                             testing::HasSubstr("Lock dependency validator"),
                             testing::HasSubstr("2 CPUs")));
}

TEST_F(Full, DebugKernelsReportNothingOfTheSpareBuffers) {
  EXPECT_EQ(
      RunFraglab({"--debug", "--variant", "patched", "--trials", "1", "few-sges", "--case", "1"}),
      0)
      << Printed();
}

TEST_F(Full, TheWholeCatalogue) {
  std::vector<std::string> names;
  const json listed = json::parse(Fraglab({"list", "--json"}).out);
  for (const json& scenario : listed["scenarios"]) {
    // It needs another kernel, and on stock it finds what the others expect.
    if (scenario["name"] != "hunt") {
      names.push_back(scenario["name"]);
    }
  }
  EXPECT_EQ(RunFraglab(names), 0) << Printed();
  EXPECT_THAT(Verdicts(), testing::Contains("fixed").Times(21));
}

TEST_F(Full, OnlyStockWarnsOrOopses) {
  for (const auto& [name, function] : {std::pair{"unsent-read.toml", "nfs_free_request"},
                                       {"injector-oops.toml", "call_transmit"}}) {
    EXPECT_NE(RunFraglab({DataDir() / "qemu/findings" / name, "--trials", "1"}), 0);
    const json trials = Result()["trials"];
    EXPECT_THAT(trials.at(0)["signature"], testing::HasSubstr(function)) << Printed();
    EXPECT_EQ(trials.at(1)["outcome"], "clean");
  }
}

TEST_F(Full, OnlyStockLosesTheRacesWithAMapping) {
  for (const auto& [name, rule] : {std::pair{"mapped-truncate.toml", "takes-effect"},
                                   {"punch-extends.toml", "no-invention"}}) {
    RunFraglab({DataDir() / "qemu/findings" / name, "--trials", "4", "-j1"});
    std::map<std::string, std::vector<std::string>> seen;
    const json run = Result();
    for (const json& trial : run["trials"]) {
      seen[trial["variant"]].push_back(trial["violation"].is_null() ? trial["outcome"]
                                                                    : trial["violation"]["rule"]);
    }
    EXPECT_THAT(seen["stock"], testing::Contains(rule)) << Printed();
    EXPECT_THAT(seen["patched"], testing::AllOf(testing::SizeIs(4), testing::Each("clean")));
  }
}

TEST_F(Full, OnlyTheOlderBaseHasWhatUpstreamHasFixed) {
  for (const auto& [name, variant] :
       {std::pair{"mapped-tail.toml", "stock"}, {"endless-resend.toml", "patched"}}) {
    for (const auto& [base, outcome] : {std::pair{"6.12", "corrupt"}, {"7.3", "clean"}}) {
      RunFraglab({DataDir() / "qemu/findings" / name, "--kernel", base, "--variant", variant,
                  "--trials", "1"});
      EXPECT_EQ(Result()["trials"].at(0)["outcome"], outcome) << Printed();
    }
  }
}

TEST_F(Full, MoreAdaptersLeaveTheServerAsMuchMemory) {
  const auto available = [&](const std::string& clients) {
    RunFraglab({"command", "--variant", "patched", "--trials", "1", "--set", "clients=" + clients,
                "--set", "pressure.kind=none", "--set", "workload.client=true", "--set",
                "workload.server=grep MemAvailable /proc/meminfo"});
    int kib = 0;
    EXPECT_TRUE(PartialMatch(Result()["trials"].at(0)["output"].get<std::string>(),
                             R"(MemAvailable: +(\d+))", &kib))
        << Printed();
    return kib;
  };
  EXPECT_GT(available("4"), 0.9 * available("1"));
}

TEST_F(Full, AKnownViolationHidesNoOther) {
  const std::string programs = LoadScenario("truncate-after-full").own["workload.program"] +
                               "---\n" + LoadScenario("stale-under-reader").own["workload.program"];
  const auto knowing = [&](const std::string& known) {
    RunFraglab({"truncate-after-full", "--variant", "stock", "--trials", "1", "--set", "clients=2",
                "--set", "workload.program=" + programs, "--set", "hunt.known=" + known});
    return Result()["trials"].at(0);
  };
  EXPECT_EQ(knowing("takes-effect: truncate")["violation"]["kind"], "a change under a reader");
  EXPECT_EQ(knowing("takes-effect: truncate\nclose-to-open: a change under a reader")["outcome"],
            "not-exercised");
}

// Against times twenty times as long, this host is twenty times as fast.
TEST_F(Full, VerdictsHoldOnAMuchFasterHost) {
  const std::vector<std::string> slower = {"--trials", "1",
                                           "--set",    "pressure.seconds=100",
                                           "--set",    "workload.stall_seconds=60",
                                           "--set",    "workload.timeout=1800"};
  for (std::vector<std::string> arguments :
       {std::vector<std::string>{"sparse-write", "--set", "mount.timeo=200"},
        {"nfsd-read-stall", "receive-stall"}}) {
    arguments.insert(arguments.end(), slower.begin(), slower.end());
    EXPECT_EQ(RunFraglab(arguments), 0) << Printed();
    EXPECT_THAT(Verdicts(), testing::Each("fixed"));
  }
  // And a twentieth of the data is sent in a twentieth of the time.
  EXPECT_EQ(RunFraglab({"link-flap", "--trials", "1", "--set", "workload.size=10M"}), 0)
      << Printed();
}

TEST_F(Full, TheKernelsOwnTestsPassWithAndWithoutTheSeries) {
  EXPECT_EQ(RunFraglab({"--suite", "udpgso", "--suite", "txtimestamp", "--suite", "msg_zerocopy",
                        "--suite", "ip_defrag"}),
            0)
      << Printed();
  EXPECT_EQ(Result()["suites"].size(), 8);
}

}  // namespace
}  // namespace fraglab

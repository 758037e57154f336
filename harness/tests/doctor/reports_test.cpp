// Reports that a log has mixed, turned round or shortened.

#include <fmt/format.h>

#include "tests/doctor/reading.h"

namespace fraglab::doctor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kSend =
    "cp: page allocation failure: order:5, mode:0x20\nCPU: 1 PID: 7 Comm: cp Not tainted 6.1.0\n"
    "Call Trace:\n warn_alloc+0x1/0x2\n __alloc_skb+0x1/0x2\n __ip_append_data+0x1/0x2\n";
const std::string kReceive =
    "swapper/2: page allocation failure: order:1, mode:0x20\n"
    "CPU: 2 PID: 0 Comm: swapper/2 Not tainted 6.1.0\nCall Trace:\n warn_alloc+0x1/0x2\n"
    " __alloc_skb+0x1/0x2\n ipoib_cm_alloc_rx_skb+0x1/0x2 [ib_ipoib]\n";

// A line of each in turn.
std::string Mixed(const std::string& one, const std::string& other) {
  std::string log;
  for (size_t i = 0; i < Lines(one).size(); ++i) {
    log += fmt::format("{}\n{}\n", Lines(one)[i], Lines(other).at(i));
  }
  return log;
}

std::string Reversed(const std::string& log) {
  std::string out;
  for (const std::string_view line : Lines(log)) {
    out.insert(0, std::string(line) + "\n");
  }
  return out;
}

TEST(Reports, OfTwoHostsOrTwoCpusAreToldApart) {
  for (const auto& [one, other] : std::map<std::string, std::string>{
           {"Aug 24 10:00:00 n1 kernel: ", "Aug 24 10:00:00 n2 kernel: "},
           {"n1: [  5.000000] ", "n2: [ 99.000000] "},
           {"n1: ", "n2: "},
           {"logs/n1.txt:[  5.000000] ", "logs/n2.txt:[  5.000000] "},
           {"[  5.000000][   T7] ", "[  5.000000][   C2] "}}) {
    EXPECT_THAT(Failures(Mixed(EachLine(kSend, one), EachLine(kReceive, other))),
                ElementsAre("5 cp send", "1 swapper/2 receive"))
        << one;
  }
}

TEST(Reports, WhoseHeadersCameTogetherGoByTheirTasks) {
  const auto rest = [](const std::string& report) { return report.substr(report.find('\n') + 1); };
  const std::string headers = fmt::format("{}\n{}\n", Lines(kSend)[0], Lines(kReceive)[0]);
  for (const std::string& traces : {rest(kSend) + rest(kReceive), rest(kReceive) + rest(kSend)}) {
    EXPECT_THAT(Failures(EachLine(headers + traces, "[ 5.0] ")),
                ElementsAre("5 cp send", "1 swapper/2 receive"));
  }
}

TEST(Reports, ThatNothingTellsApartGiveNoOrderToTheWrongPath) {
  const std::vector<std::string> failures = Failures(EachLine(Mixed(kSend, kReceive), "[ 5.0] "));
  EXPECT_EQ(failures.size(), 2);
  EXPECT_THAT(failures,
              testing::Each(testing::Not(testing::AnyOf("5 cp receive", "1 swapper/2 send"))));
}

TEST(Reports, EachFindingNamesItsHosts) {
  const std::string rule = "----------------\n";
  const std::string quiet = "[ 5.0] nfs: server s OK\n";
  for (const std::string& log :
       {EachLine(EachLine(kSend, "[ 5.0] "), "n1: ") + EachLine(quiet, "n2: ") +
            EachLine(EachLine(kSend, "[ 5.0] "), "n3: "),
        fmt::format("{0}n1\n{0}{1}{0}n2\n{0}{2}{0}n3\n{0}{1}", rule, kSend, quiet)}) {
    EXPECT_THAT(Found(Pasted(log), "allocation-failure-send").hosts, ElementsAre("n1", "n3"))
        << log;
  }
  EXPECT_THAT(Found(Pasted(EachLine(kSend, "n1: ")), "allocation-failure-send").hosts, IsEmpty());
}

TEST(Reports, MayComeNewestFirst) {
  const std::string log = EachLine(kSend, "Aug 24 10:00:00 n1 kernel: ") +
                          EachLine(kReceive, "Aug 24 10:00:09 n1 kernel: ");
  EXPECT_THAT(Failures(Reversed(log)), ElementsAre("5 cp send", "1 swapper/2 receive"));
  EXPECT_THAT(Failures(Reversed(EachLine(kSend, "Aug 24 10:00:00 n1 kernel: "))),
              ElementsAre("5 cp send"));
  EXPECT_THAT(Failures(EachLine(kSend, "[ 9.0] ") + EachLine(kReceive, "[ 1.0] ")),
              ElementsAre("5 cp send", "1 swapper/2 receive"));
  const Host outage = Pasted(
      "Aug 24 10:02:00 n1 kernel: nfs: server s OK\n"
      "Aug 24 10:00:00 n1 kernel: nfs: server s not responding, still trying\n");
  EXPECT_THAT(Found(outage, "nfs-timeouts").evidence, HasSubstr("after 120 s"));
}

TEST(Reports, AreNotTurnedByARebootOrANewMonth) {
  const std::string waits = " n1 kernel: [ 900.0] nfs: server s not responding, still trying\n";
  const std::string ok = " n1 kernel: [ 5.0] nfs: server s OK\n";
  EXPECT_THAT(
      Found(Pasted("Mar 20 10:00:00" + waits + "Apr  5 10:00:00" + ok), "nfs-timeouts").evidence,
      HasSubstr(fmt::format("after {} s", 16 * 86400)));
}

TEST(Reports, NeitherLocalhostNorANumberIsAnotherHost) {
  EXPECT_THAT(Read("Aug 24 10:00:00 localhost kernel: x\nAug 24 10:00:09 n1 kernel: x\n").hosts,
              ElementsAre("n1"));
  EXPECT_THAT(Read("3: ib0: <UP> mtu 2044\n7:[ 1.0] x\n").hosts, IsEmpty());
}

TEST(Reports, RepeatsAreCounted) {
  const std::string at = "Aug 24 10:00:00 n1 ";
  const std::string line = "nfs: server s not responding, timed out";
  for (const std::string& repeat : {std::string("last message repeated 41 times"),
                                    "kernel: message repeated 41 times: [ " + line + "]"}) {
    const Host host = Pasted(fmt::format("{0}kernel: {1}\n{0}{2}\n", at, line, repeat));
    EXPECT_THAT(Found(host, "nfs-timeouts").evidence, HasSubstr("the first of 42"));
  }
  const Host other = Pasted(fmt::format(
      "{0}kernel: {1}\n{0}cron[1]: tick\n{0}last message repeated 9 times\n", at, line));
  EXPECT_EQ(Found(other, "nfs-timeouts").evidence, line);
}

TEST(Reports, AHeaderTakesNeitherProseNorAnotherReportsTrace) {
  const std::string header = "[ 500.0] cp: page allocation failure: order:4, mode:0xd0\n";
  EXPECT_EQ(Read(header + "after which it died\n").failures.at(0).flags, "0xd0");
  EXPECT_THAT(Failures(header + "[ 200.0]  tcp_sendmsg+0x1/0x2\n"), ElementsAre("4 cp unknown"));
  EXPECT_THAT(Failures(header + EachLine("Call Trace:\n __schedule+0x1/0x2\n schedule+0x1/0x2\n"
                                         " sk_stream_wait_memory+0x1/0x2\n tcp_sendmsg+0x1/0x2\n",
                                         "[ 500.0] ")),
              ElementsAre("4 cp unknown"));
  EXPECT_EQ(Read("__alloc_pages: 2-order allocation failed (gfp=0x1f0/0) from c0123abc\n")
                .failures.at(0)
                .caller,
            "");
}

}  // namespace
}  // namespace fraglab::doctor

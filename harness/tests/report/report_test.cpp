#include "report/closing.h"
#include "report/damage_map.h"
#include "report/folder.h"
#include "report/formats.h"
#include "result/fields.h"
#include "tests/report/xpath.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

template <typename T>
void AppendToEveryString(T& value, const std::string& text) {
  if constexpr (std::same_as<T, std::string>) {
    value += text;
  } else if constexpr (requires { value.has_value(); }) {
    AppendToEveryString(value.emplace(), text);
  } else if constexpr (requires { value.second; }) {
    AppendToEveryString(value.second, text);
  } else if constexpr (requires { value.begin(); }) {
    for (auto& item : value) {
      AppendToEveryString(item, text);
    }
  } else if constexpr (std::is_class_v<T>) {
    ForEachField(value, [&](const char*, auto& field) { AppendToEveryString(field, text); });
  }
}

TEST(Grid, AllTheCombinationsOfSomeKeysAreOnePicture) {
  fraglab::Run run = RunOf({{"stock", "s..n"}, {"patched", "...."}}, {});
  for (size_t i = 0; i < 4; ++i) {
    const std::string name = std::to_string(i);
    run.scenarios[0].cases.push_back({.name = name,
                                      .settings = {{"side", i % 2 == 0 ? "client" : "server"},
                                                   {"z", i < 2 ? "<1>" : "4"},
                                                   {"same", "x"}}});
    run.trials[i].case_name = run.trials[4 + i].case_name = name;
  }
  for (const std::string& text : {ClosingText(run), ToMail(run)}) {
    EXPECT_THAT(text, ContainsRegex("Rows: z. Columns: side.*client +server\n +<1> +1/1 0/1 +0/1 "
                                    "0/1\n +4 +0/1 0/1 +0/0[?] 0/1\n"));
  }
  EXPECT_EQ(Query(ToHtml(run), "count(//table[@class='grid']//a[@class='good'])"), "6");
  run.scenarios[0].cases.pop_back();
  EXPECT_THAT(ClosingText(run), Not(HasSubstr("Rows:")));
}

TEST(Closing, SetsStockBesidePatchedIn80Columns) {
  const std::string text = ClosingText(Example());
  for (const char* row :
       {"stock +patched\n", "outcomes +2 corrupt +2 clean\n", "bytes lost +1.5 MiB +0 B\n",
        "failed allocations +50 +410\n", "fsync.. returned +EIO x2 +ok x2\n", "ipoib connected",
        "append +stock +as expected +1 passed, 1 failed as expected\n",
        "\nsparse-write: fixed .weak.\n  The series fixes"}) {
    EXPECT_THAT(text, ContainsRegex(row));
  }
  for (const std::string_view line : Lines(text)) {
    EXPECT_LE(line.size(), 80) << line;
  }
}

TEST(Closing, SaysWhatWentWrong) {
  auto run = Example();
  run.trials[0].outcome = Outcome::kError;
  run.trials[0].reason = "opensm did not start";
  run.trials[2].outcome = Outcome::kCrashed;
  run.trials[2].oops = "\nBUG: first line\nsecond line";
  run.suites[1].cases[1].status = CaseStatus::kFail;
  run.complete = false;
  const std::string text = ClosingText(run);
  for (const char* part : {"opensm did not start", "BUG: first line", "append.fallback: failed",
                           "1 kernel test did not go as expected", "did not finish"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(text, Not(HasSubstr("second line")));
}

TEST(Junit, ExpectedFailuresPassAndTheVariantIsInTheClassname) {
  const std::string xml = ToJunit(Example());
  EXPECT_EQ(Query(xml, "concat(/*/@tests, ' ', count(//failure | //error))"), "9 0");
  EXPECT_EQ(Query(xml, "count(//testcase[@classname='sparse-write.stock'])"), "2");
}

TEST(Junit, FailuresAreTheKernelsAndErrorsTheRigs) {
  const std::string xml = ToJunit(RunOf({{"patched", "hE"}, {"stock", "hn"}}));
  EXPECT_EQ(Query(xml, "concat(//*[failure]/@name, //*[error]/@name, //*[skipped]/@name)"),
            "t0t1t3");
  EXPECT_EQ(Query(xml, "concat(/*/@failures, /*/@errors, /*/@skipped)"), "211");
}

TEST(Junit, RepeatedNamesAreToldApart) {
  auto run = Example();
  run.suites[0].cases[1].name = "append.small";
  EXPECT_EQ(Query(ToJunit(run), "//testcase[2]/@name"), "append.small (2)");
}

TEST(Ktap, NestsCasesAndKeepsLogsAsDiagnostics) {
  const Suite suite{.name = "s",
                    .kind = "kunit",
                    .variant = "stock",
                    .cases = {{"a # SKIP", CaseStatus::kFail, false, "ok 1 quoted"},
                              {"b", CaseStatus::kFail, true},
                              {"c", CaseStatus::kSkip, false, "no IPv6"}}};
  EXPECT_EQ(ToKtap({.complete = true, .suites = {suite}}), R"(KTAP version 1
1..1
  KTAP version 1
  # Subtest: kunit.s.stock
  1..3
  # a _ SKIP: failed
  # a _ SKIP: ok 1 quoted
  not ok 1 a _ SKIP
  ok 2 b # XFAIL fails without the fix
  ok 3 c # SKIP no IPv6
not ok 1 kunit.s.stock
)");
}

TEST(Reports, AreGreenExactlyWhenTheExitCodeIs) {
  std::mt19937 random(2);
  int green = 0;
  for (int i = 0; i < 1000; ++i) {
    std::map<std::string, std::string> trials;
    for (const auto& [variant, usual] : {std::pair{"stock", 'h'}, {"patched", '.'}, {"x", 's'}}) {
      if (random() % 3 != 0) {
        trials[variant] = RandomLetters(random, usual);
      }
    }
    auto run = RunOf(trials);
    run.complete = random() % 10 != 0;
    if (random() % 2 == 0) {
      const SuiteCase test{"a", static_cast<CaseStatus>(random() % 3), random() % 2 == 0};
      run.suites.push_back({.cases = std::vector(random() % 3, test)});
    }
    const bool ok = ExitCodeOf(run) == ExitCode::kOk;
    ASSERT_EQ(Query(ToJunit(run), "count(//failure | //error)") == "0", ok) << ToJson(run);
    ASSERT_EQ(ToKtap(run).find("\nnot ok") == std::string::npos, ok) << ToJson(run);
    green += ok ? 1 : 0;
  }
  EXPECT_GT(green, 50);
}

TEST(Reports, TextStaysText) {
  auto run = Example();
  run.trials[0].outcome = Outcome::kCrashed;
  AppendToEveryString(run, std::string("\"'><script/>&{{x}}]]>\x1b[2J\xff\nforged: fixed") + '\0');
  for (const std::string& text :
       {ClosingText(run), ToKtap(run), ToJunit(run), ToHtml(run), ToMail(run)}) {
    EXPECT_THAT(text, HasSubstr("\\x1b[2J\\xff"));
    EXPECT_EQ(text.find_first_of(std::string("\x1b\xff") + '\0'), std::string::npos);
  }
  EXPECT_THAT(ClosingText(run) + ToKtap(run) + ToMail(run), Not(HasSubstr("\nforged")));
  EXPECT_EQ(Query(ToJunit(run), "count(//script)"), "0");
  EXPECT_EQ(Query(ToHtml(run), "count(//script)"), "0");
}

TEST(Legible, KeepsGoodUtf8AndEscapesTheRest) {
  EXPECT_EQ(Printable("é€😀\t\r\n"), "é€😀\t\n");
  EXPECT_EQ(Printable("\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xef\xbf\xbf|\xf4\x90\x80\x80|\r|\xe2\x82"),
            R"(\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xef\xbf\xbf|\xf4\x90\x80\x80|\x0d|\xe2\x82)");
}

TEST(Html, LeadsWithTheVerdictAndShowsTheEvidence) {
  auto run = Example();
  run.trials[0].consoles = {"x:a b#.log"};
  run.trials[3].outcome = Outcome::kError;
  const std::string html = ToHtml(run);
  EXPECT_EQ(Query(html, "string((//h2)[1])"), "sparse-write: fixed (weak)");
  EXPECT_EQ(Query(html, "count(//svg[@class='map'])"), "3");
  EXPECT_THAT(Query(html, "//svg[@class='map']/path/@d"), testing::StartsWith("M100 0h"));
  EXPECT_THAT(Query(html, "string(//div[@class='rates'])"),
              ContainsRegex("failed 2 of 2.*34% to 100%"));
  EXPECT_EQ(Query(html, "//a[.='x:a b#.log']/@href"), "./x%3Aa%20b%23.log");
  for (const char* part : {"udp_sendmsg", "fix.patch", "vers=3,proto=udp", "append.fallback"}) {
    EXPECT_THAT(html, HasSubstr(part));
  }
}

TEST(Html, StaysSmallWithManyRanges) {
  auto run = Example();
  run.trials[0].damage.assign(100000, {5, 1});
  const std::string html = ToHtml(run);
  EXPECT_LT(html.size(), 50000);
  EXPECT_THAT(html, HasSubstr("only in run.json: 99950"));
}

TEST(Html, StaysUnder10MBWithAThousandTrials) {
  auto run = Example();
  Trial trial = run.trials[0];
  for (uint64_t i = 0; i < 100; ++i) {
    trial.damage.push_back({(i + 40) << 18, 4096, DamageKind::kHole, Fate::kReported});
    trial.counters["client.IpExtOutAllocFallbacks" + std::to_string(i)] = 1;
  }
  std::mt19937 random(1);
  for (int i = 0; i < 65; ++i) {
    trial.timeline.push_back(
        {i * 0.2, {}, random() % 99, random() % 99, random() % 99, random() % 99});
    std::generate_n(std::back_inserter(trial.timeline.back().free_blocks), 6,
                    [&] { return 1 << random() % 12; });
  }
  run.trials.assign(1000, trial);
  const std::string html = ToHtml(run);
  EXPECT_LT(html.size(), 10'000'000);
  EXPECT_EQ(
      Query(html, "concat(count(//div[@class='chart']), ' ', count(//div/details[@open][.//svg]))"),
      "1000 1");
}

TEST(Html, SaysWhereTheEvidenceEnds) {
  auto run = Example();
  Trial& trial = run.trials[0];
  trial.damage = {{4096, 8192, DamageKind::kHole, Fate::kSilent}};
  trial.failed_writes = {
      {4096, 4096, 3, "EIO", "ETIMEDOUT", false, 7, 0, 1, 5, "GFP_NOFS", "append"}};
  trial.trace_events_dropped = 12;
  const std::string html = ToHtml(run);
  EXPECT_THAT(Query(html, "string(//ol[@class='chain'])"),
              ContainsRegex(
                  "order 5 in append.*GFP_NOFS.*refused 1 WRITE.*timed out with EIO.*4.0 KiB never "
                  "reached.*Unexplained.* 4.0 KiB .*dropped"));
  EXPECT_THAT(
      html, testing::AllOf(HasSubstr("dropped 12 trace events"), HasSubstr("silent: lost after")));
}

TEST(Mail, Fits72ColumnsAndKeepsItsCommand) {
  auto run = Example();
  run.trials[0].reproduce = "echo --set a=b --kernel /" + std::string(90, 'k') + " --trials 1";
  run.scenarios[0].description = std::string(200, 'd');
  const std::string text = ToMail(run);
  for (const std::string_view line : Lines(text)) {
    EXPECT_LE(line.size(), 72) << line;
  }
  EXPECT_THAT(
      text,
      ContainsRegex("sparse-write: fixed .weak.\n.*Fisher.*ipoib connected.*2 corrupt.*append"));
  const size_t command = text.find("  echo");
  EXPECT_EQ(
      "echo " + Check({{"sh", "-c", text.substr(command, text.find("\n\n", command) - command)}}),
      run.trials[0].reproduce + "\n");
}

TEST(DamageMaps, ShowOneByteAndMergeNeighbours) {
  using Marks = std::vector<MapMark>;
  EXPECT_EQ(DamageMap({.file_size = 4000, .damage = {{0, 1}, {105, 10}, {120, 10}, {3999, 1}}}),
            (Marks{{0, 1}, {10, 3}, {399, 1}}));
  EXPECT_EQ(DamageMap({.damage = {{UINT64_MAX, UINT64_MAX}}}), (Marks{{200, 200}}));
}

TEST(Folder, HoldsTheFourFiles) {
  const TempDir folder;
  const auto run = Example();
  WriteRunJson(run, folder.path());
  WriteReports(run, folder.path());
  EXPECT_EQ(ReadFile(folder.path() / "run.json"), ToJson(run));
  EXPECT_EQ(ReadFile(folder.path() / "junit.xml"), ToJunit(run));
  EXPECT_EQ(ReadFile(folder.path() / "results.ktap"), ToKtap(run));
  EXPECT_EQ(ReadFile(folder.path() / "report.html"), ToHtml(run));
}

}  // namespace
}  // namespace fraglab

// What a reader meets first, and where the links lead.
#include "report/answer.h"
#include "report/closing.h"
#include "report/formats.h"
#include "report/index.h"
#include "tests/report/xpath.h"

namespace fraglab {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string AnswerIn(const std::string& html) {
  return Query(html, "normalize-space(//div[contains(@class, 'answer')])");
}

// The patched kernel stalls in every seventh.
Run ManyCases() {
  Run run = RunOf({{"stock", ""}, {"patched", ""}}, {});
  for (int i = 1; i <= 49; ++i) {
    Run part = RunOf({{"patched", i % 7 == 0 ? "ss" : ".."}}, {{"patched", Outcome::kClean}});
    part.scenarios[0].name = "c" + std::to_string(i);
    run.scenarios[0].cases.push_back(part.scenarios[0]);
    for (Trial& trial : part.trials) {
      trial.case_name = part.scenarios[0].name;
      trial.id = trial.case_name + "-" + trial.id;
      trial.file_size = 1 << 20;
      trial.calls.close = "ok";
      run.trials.push_back(trial);
    }
  }
  Judge(run);
  return run;
}

TEST(Answer, SaysInPlainWordsWhatTheExitCodeSays) {
  for (const auto& [stock, patched, headline, first] : std::vector<std::array<const char*, 4>>{
           {"hh", "..", "The series fixes the failure, on weak evidence", "trial/t2"},
           {"hh", ".h", "The series does not fix the failure", "trial/t1"},
           {"..", "s.", "The series breaks something that works without it", "trial/t0"},
           {"..", "..", "No answer: the run proves too little", "scenario/demo"},
           {"hh", ".E", "No answer: the harness failed", "trial/t1"}}) {
    const Answer answer = AnswerOf(RunOf({{"stock", stock}, {"patched", patched}}));
    EXPECT_EQ(answer.headline, headline);
    EXPECT_EQ(answer.first_look.at(0).anchor, first) << headline;
  }
}

TEST(Answer, IsHopefulOnlyIfTheRunIsGreen) {
  std::mt19937 random(3);
  for (int i = 0; i < 500; ++i) {
    auto run =
        RunOf({{"stock", RandomLetters(random, 'h')}, {"patched", RandomLetters(random, '.')}});
    run.complete = random() % 5 != 0;
    if (random() % 2 == 0) {
      run.suites.push_back({.cases = {{"a", static_cast<CaseStatus>(random() % 3)}}});
    }
    const std::string headline = AnswerOf(run).headline;
    ASSERT_EQ(headline.starts_with("The series fixes") || headline.starts_with("Everything"),
              ExitCodeOf(run) == ExitCode::kOk)
        << headline << ToJson(run);
  }
}

TEST(Answer, OpensThePageAndTheMailWithWhatWasComparedAndHowSure) {
  auto run = RunOf({{"stock", "hhhhh"}, {"patched", "....."}});
  run.variants[0].patches = {"rxe.patch", "mine.patch"};
  run.variants[1].patches = {"rxe.patch"};
  for (VariantResult& variant : run.variants) {
    variant.rig_patches = 1;
    variant.release = "6.12.1";
  }
  EXPECT_THAT(AnswerIn(ToHtml(run)),
              AllOf(HasSubstr("Linux 6.12.1: patched (with a series of 1 patch) against stock"),
                    ContainsRegex("5 of 5 trials failed without.* none of 5 .* 0.4%.* 45%")));
  EXPECT_THAT(ToMail(run),
              ContainsRegex("as expected\n\nThe series fixes the failure.* 0.4%.*\ndemo: "));
}

TEST(Answer, TellsOfAFailureThatTheSeriesIsKnownToLeave) {
  const auto run = RunOf({{"stock", "ss"}, {"patched", "ss"}},
                         {{"stock", Outcome::kStalled}, {"patched", Outcome::kStalled}});
  EXPECT_THAT(AnswerIn(ToHtml(run)),
              HasSubstr("though some trials failed As expected: demo.In demo, stock stalled in 2 "
                        "of 2 trials, and patched stalled in 2 of 2 trials"));
}

TEST(Answer, HidesNoCaseBehindAnother) {
  auto run = RunOf({{"stock", ""}, {"patched", ""}});
  for (const auto& [name, stock, patched] :
       {std::array{"2", "hh", "hh"}, {"data", "..", "hh"}, {"c", "hh", ".."}}) {
    auto part = RunOf({{"stock", stock}, {"patched", patched}});
    part.scenarios[0].name = name;
    run.scenarios[0].cases.push_back(part.scenarios[0]);
    for (Trial& trial : part.trials) {
      trial.case_name = name;
      run.trials.push_back(trial);
    }
  }
  Judge(run);
  EXPECT_EQ(run.scenarios[0].verdict, Verdict::kRegressed);
  const std::string html = ToHtml(run);
  EXPECT_THAT(AnswerIn(html),
              ContainsRegex("^The series breaks.*Still fails.*not with it: demo .1 of 3 cases"));
  EXPECT_EQ(Query(html, "count(//*[@id='scenario/demo']/p/a)"), "3")
      << "and not 2 or data as words";
}

TEST(Page, MarksTheSeriesUnderReviewInARunOfTheFirstRelease) {
  const std::string html = ToHtml(LoadRun(FIXTURES "/release-04d8124/run"));
  EXPECT_THAT(AnswerIn(html), HasSubstr("on weak evidence"));
  EXPECT_EQ(Query(html, "string(//details[@class='series']/summary)"),
            "The series under review: 6 patches");
  EXPECT_THAT(Query(html, "string(//details[@class='series'])"), Not(HasSubstr("rxe")));
}

TEST(Page, OfManyCasesCountsTheFailuresAndFoldsTheRest) {
  const auto run = ManyCases();
  const std::string html = ToHtml(run);
  EXPECT_THAT(AnswerIn(html), HasSubstr("patched stalled in 7 of 49 cases"));
  EXPECT_THAT(run.scenarios[0].summary, HasSubstr("7 of 49 cases are unexpected: c7, c14, c21,"));
  EXPECT_EQ(Query(html, "string(//details[@class='group'][1][@open]/summary)"),
            "7 of 49 cases did not go as expected");
  EXPECT_EQ(Query(html, "string(//details[@class='group'][2][not(@open)]/summary)"),
            "42 of 49 cases had only clean trials");
  EXPECT_EQ(Query(html, "concat(count(//*[@class='case']), ' ', count(//*[@class='case'][@open]))"),
            "49 1");
  EXPECT_EQ(Query(html, "count(//*[@class='case']/summary/*[@class='tag bad'])"), "7");
  EXPECT_EQ(Query(html, "count(//svg[@class='map'])"), "84") << "a stalled trial has no green bar";
  EXPECT_EQ(Query(html, "count(//*[@id='scenario/demo']/p/a[@href='#scenario/demo/c49'])"), "1");
}

TEST(Page, HasAnAnchorOfItsOwnForEachThingAndNoLinkWithoutOne) {
  auto odd = Example();
  odd.suites[0].cases.assign(2, {"a b#/é", CaseStatus::kFail});
  odd.trials[0].tests = odd.suites[0].cases;
  odd.trials[1].outcome = Outcome::kCrashed;
  for (const fraglab::Run& run : {ManyCases(), odd}) {
    const std::string html = ToHtml(run);
    EXPECT_EQ(Query(html, "count(//*[@id = following::*/@id or @id = descendant::*/@id])"), "0");
    EXPECT_EQ(Query(html, "string(//a/@href[starts-with(., '#')][not(substring(., 2) = //@id)])"),
              "");
    for (const Trial& trial : run.trials) {
      EXPECT_THAT(html, HasSubstr(" id=\"trial/" + trial.id + '"'));
    }
  }
  EXPECT_THAT(ToHtml(odd), HasSubstr(R"(id="suite/append/stock/a=b~23~2F~C3~A9/2")"));
}

TEST(Page, NamesAnUnexpectedTestFailureOnTop) {
  auto run = Example();
  run.suites[1].cases[1].status = CaseStatus::kFail;
  run.suites[1].cases[1].log = "send() == -105 (0xffffffffffffff97)";
  const std::string html = ToHtml(run);
  EXPECT_THAT(AnswerIn(html), AllOf(testing::StartsWith("Something did not go as expected"),
                                    HasSubstr("append.fallback (append on patched)")));
  EXPECT_THAT(Query(html, "string((//details)[1][@open]/pre)"), HasSubstr("97): ENOBUFS"));
  EXPECT_THAT(ClosingText(run), HasSubstr("97): ENOBUFS"));
}

TEST(Page, GroupsExpectedFailuresByTheirErrno) {
  auto run = Example();
  run.suites[0].cases.clear();
  for (int i = 0; i < 96; ++i) {
    run.suites[0].cases.push_back(
        {"t" + std::to_string(i), CaseStatus::kFail, true,
         i < 90 ? "send() == -105 (0x97)" : "frames == " + std::to_string(i)});
  }
  const std::string html = ToHtml(run);
  for (const std::string title :
       {"90 tests failed as expected, with ENOBUFS", "6 tests failed as expected"}) {
    EXPECT_EQ(Query(html, "count(//details[not(@open)][summary = '" + title + "']/pre)"), "1");
  }
}

TEST(Index, OfANightThatRegressesLeadsToTheFailureAndBack) {
  std::vector<NightSummary> nights;
  std::string report;
  for (const char* patched : {".....", ".....", "sssss"}) {
    auto run = RunOf({{"stock", "....."}, {"patched", patched}});
    run.variants[1].may_be_fixed = true;
    run.variants[0].key = patched;
    run.night.plan = "mine";
    Judge(run);
    nights.push_back(Summarize(run, "night " + std::to_string(nights.size())));
    report = ToHtml(run);
  }
  const std::string index = IndexHtml(nights);
  EXPECT_THAT(Query(index, "string(//body)"),
              ContainsRegex("of the plan mine.*Last night: something did not go as expected.*demo: "
                            "regressed.*night before: patched[.]"));
  EXPECT_THAT(Query(index, "normalize-space((//details)[1])"),
              ContainsRegex("^1 new .*demo, patched5 of 5.*0 of 10"));
  for (const char* link : {"//li/a/@href", "(//details)[1]//th/a/@href"}) {
    EXPECT_EQ(Query(index, link), "./night%202/report.html#scenario/demo");
  }
  EXPECT_EQ(Query(index, "//svg/a/@href"), "./night%200/report.html#scenario/demo");
  EXPECT_EQ(
      Query(report, "concat(count(//*[@id='scenario/demo']), //a[contains(., 'mine')]/@href)"),
      "1../index.html");
}

TEST(Index, SaysWhyANightDidNotStart) {
  const std::array nights = {Summarize({.night = {.plan = "p", .problems = {"no disk"}}}, "n")};
  EXPECT_THAT(IndexText(nights), HasSubstr("incomplete: no disk"));
  EXPECT_THAT(IndexHtml(nights), HasSubstr("Last night: no answer, as nothing ran"));
}

}  // namespace
}  // namespace fraglab

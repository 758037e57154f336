// Every row of doctor/rules/*.toml, by its own example.

#include "doctor/rules.h"

#include <fmt/format.h>

#include "tests/doctor/reading.h"

namespace fraglab::doctor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<const Rule*> RulesSeen(const std::string& log) {
  std::vector<const Rule*> rules;
  for (const auto& [rule, titles] : Read(log).sightings) {
    rules.push_back(rule);
  }
  return rules;
}

TEST(Rules, EachExampleMeetsItsOwnRuleFirstAndFillsItsTexts) {
  ASSERT_GT(Rules().size(), 100);
  Matcher matcher;
  std::set<std::string> ends;
  for (const Rule& rule : Rules()) {
    ends.insert(rule.ends);
  }
  for (const Rule& rule : Rules()) {
    EXPECT_THAT(rule.forms, Not(IsEmpty())) << rule.title;
    EXPECT_TRUE(rule.id.empty() ||
                !(rule.title.empty() || rule.advice.empty() || rule.command.empty()))
        << rule.id;
    for (const std::string& id : rule.explains) {
      EXPECT_GT(std::ranges::count(Rules(), id, &Rule::id), 0) << id;
    }
    for (const Rule::Form& form : rule.forms) {
      const Match match = matcher.Find(rule.reads, form.example).value_or(Match());
      EXPECT_TRUE(match.ends ? rule.id.empty() : match.rule == &rule) << form.example;
      if (match.ends) {
        ends.erase(match.rule->ends);
      }
      Values values = match.values;
      for (const std::string& text : {rule.title, rule.advice, rule.advice_if_hard, rule.command}) {
        EXPECT_NO_THROW(Filled(text, values)) << form.example << "\n" << text;
      }
      values["link"] = "ib0";
      EXPECT_NO_THROW(Filled(rule.command_if_link, values)) << form.example;
    }
  }
  EXPECT_THAT(ends, ElementsAre("")) << "no routine message is an example of these ends";
}

// The quick tests that come before the patterns must let each one through.
TEST(Rules, EachLineIsFoundInALogHoweverItWasPasted) {
  for (const Rule& rule : Rules()) {
    const std::vector<const Rule*> own(rule.id.empty() ? 0 : 1, &rule);
    for (size_t i = 0; rule.reads == Reads::kLine && i < rule.forms.size(); ++i) {
      const std::string& line = rule.forms[i].example;
      const std::string logged = "Aug 24 10:00:00 n1 kernel: [   12.000000] " + line;
      for (const std::string& log : {line, logged, EachLine(Wrapped(logged, 72, true), "> ", "\r"),
                                     Read(logged).excerpt.text() + "\n"}) {
        EXPECT_EQ(RulesSeen(log), own) << log;
      }
    }
  }
}

// Each line with one costs ten times what the others do.
TEST(Rules, NoPhraseIsACommonWordOfSyslog) {
  for (const char* word : {"starting", "received", "failedto", "detected", "requestfrom"}) {
    EXPECT_THAT(PhrasesOfLines(8), Not(testing::Contains(word)));
  }
}

TEST(Rules, AnErrorHasItsName) {
  EXPECT_EQ(ErrorName("-105"), "ENOBUFS");
  EXPECT_EQ(ErrorName("512"), "ERESTARTSYS");
  EXPECT_EQ(ErrorName("-10026"), "NFS4ERR_BAD_SEQID");
  EXPECT_EQ(ErrorName("0"), "");
  EXPECT_EQ(ErrorName("99999999999999999999"), "");
}

TEST(Rules, WhatALineSaidIsOneWordInACommand) {
  EXPECT_EQ(Filled("ping {peer}", {{"peer", "a;{b} c"}}, true), "ping 'a;{b} c'");
}

TEST(Rules, LinesThatNoneKnowsAreGroupedCountedAndShown) {
  const std::string log =
      "[ 1.0] ib0: flux 17 is at 0xff00\n[ 2.0] ib0: flux 4 is at 0x1\n"
      "[ 3.0] usb 1-1: frobbing failed\n";
  EXPECT_EQ(Troubles(Pasted(log)), "");
  const Host host = Pasted(log + "[ 4.0] NFS: frobbing failed: -110\n");
  EXPECT_EQ(Troubles(host), "unknown-messages");
  std::vector<std::string> rows;
  for (const auto& [line, count, hosts] : Diagnose(host).unknown) {
    rows.push_back(fmt::format("{} {}", count, line));
  }
  EXPECT_THAT(
      rows, ElementsAre("1 NFS: frobbing failed: -110 [ETIMEDOUT]", "2 ib0: flux 17 is at 0xff00"));
}

TEST(Rules, AllUnknownLinesAreCountedThoughOnlySomeKindsAreListed) {
  std::string log;
  for (size_t i = 0; i < 300; ++i) {
    log += fmt::format("[ 1.0] nfsd: {}{} is odd\n", std::string(i / 20 + 1, 'x'),
                       std::string(i % 20 + 1, 'y'));
  }
  const Host host = Pasted(log);
  EXPECT_EQ(Diagnose(host).unknown.size(), LogFacts::kMostShapes + 1);
  EXPECT_THAT(Found(host, "unknown-messages").evidence, HasSubstr("300 lines"));
}

}  // namespace
}  // namespace fraglab::doctor

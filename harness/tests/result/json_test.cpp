#include "result/json.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "result/names.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

Run Load(std::string_view text) {
  const TempDir folder;
  WriteFile(folder.path() / "run.json", text);
  return LoadRun(folder.path());
}

std::string Refusal(std::string_view text) {
  try {
    Load(text);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ExitCode::kBadInput);
    return error.what();
  }
  return "accepted";
}

TEST(RunJson, EveryValueOfFormat1IsReadAndWrittenUnderItsKey) {
  json original = json::parse(ReadFile(FIXTURES "/run-format-1/run.json"));
  original.erase("note");
  const json written = json::parse(ToJson(LoadRun(FIXTURES "/run-format-1")));
  for (const json& change : json::diff(original, written)) {
    EXPECT_EQ(change["op"], "add") << change;
  }
  EXPECT_EQ(json::parse(ToJson(Load(written.dump()))), written);
}

TEST(RunJson, ValuesReachTheirFields) {
  const Trial trial = LoadRun(FIXTURES "/run-format-1").trials.at(0);
  EXPECT_EQ(trial.seed, UINT64_MAX);
  EXPECT_EQ(trial.outcome, Outcome::kCorrupt);
  EXPECT_EQ(trial.link, (Link{"ipoib", "connected", 65520, false}));
  EXPECT_EQ(trial.damage.at(1), (Damage{8388608, 524288, DamageKind::kZeros}));
}

TEST(RunJson, MissingKeysTakeDefaultsThatAreNotGreen) {
  const auto run = Load(R"({"format": 1, "scenarios": [{}], "trials": [{"link": null}]})");
  EXPECT_FALSE(run.complete);
  EXPECT_EQ(run.scenarios.at(0).verdict, Verdict::kInconclusive);
  EXPECT_EQ(run.trials.at(0).outcome, Outcome::kError);
}

TEST(RunJson, AByteOrderMarkAndCrlfChangeNothing) {
  EXPECT_EQ(Load("\xef\xbb\xbf{\"format\": 1,\r\n\r\n\"seed\": 9}\r\n").seed, 9);
}

TEST(RunJson, BytesThatAreNotUtf8AreReplaced) {
  EXPECT_EQ(Load(ToJson({.command = "a\xffz"})).command, "a\uFFFDz");
}

TEST(RunJson, RefusalsNameTheFileAndTheCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"", "not valid JSON"},
           {"{\"format\": 1,\n\"trials\": [", "line 2"},
           {"[]", "no fraglab run"},
           {R"({"format": 2})", "format 2 needs a newer fraglab"},
           {R"({"format": "1"})", ".format must be a whole number"},
           {R"({"format": 1, "seed": -1})", ".seed must be a whole number, 0 or more"},
           {R"({"format": 1, "trials": {}})", ".trials must be an array"},
           {R"({"format": 1, "trials": [{"link": {"mtu": 4294967296}}]})", ".link.mtu must be"},
           {R"({"format": 1, "trials": [{}, {"outcome": "corupt"}]})",
            ".trials[1].outcome: unknown word 'corupt'; did you mean 'corrupt'?"},
       }) {
    EXPECT_THAT(Refusal(text), AllOf(HasSubstr("run.json"), HasSubstr(cause))) << text;
  }
}

TEST(Names, FollowTheirEnumerations) {
  EXPECT_EQ(Name(Outcome::kNotExercised), "not-exercised");
  EXPECT_EQ(Name(Verdict::kAsExpected), "as-expected");
  EXPECT_EQ(Name(CaseStatus::kSkip), "skip");
  EXPECT_EQ(Parse<Outcome>("error"), Outcome::kError);
  EXPECT_EQ(Parse<Verdict>("inconclusive"), Verdict::kInconclusive);
  EXPECT_EQ(Parse<DamageKind>("garbled"), DamageKind::kGarbled);
  EXPECT_THROW(Parse<DamageKind>("holes"), Error);
}

}  // namespace
}  // namespace fraglab

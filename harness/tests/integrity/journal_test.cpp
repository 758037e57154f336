#include "integrity/journal.h"

#include <gmock/gmock.h>

#include <sstream>

#include "integrity/identify.h"
#include "integrity/verify.h"
#include "integrity/writer.h"
#include "tests/integrity/print.h"

namespace fraglab {
namespace {

using enum DamageKind;
using enum Fate;
using testing::HasSubstr;
using Ranges = std::vector<Damage>;

const WritePlan kPlan{.file = {1, 4000}, .chunk = 1000, .generations = 2};
const std::string kHead =
    "fraglab-journal 1\n"
    "plan seed 1 size 4000 chunk 1000 generations 2 writers 1 random 0 holes 0 truncate 0\n"
    "pass 0\n";
const std::string kFirstPass =
    "write 0 0 ok\nwrite 0 1 ok\nwrite 0 2 ok\nwrite 0 3 ok\nclose 0 ok\npass 1\n";

History Parse(const std::string& text) {
  std::istringstream in(text);
  return ReadJournal(in, "j");
}

std::string Refusal(const std::string& text) {
  try {
    Parse(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string Generation(uint64_t generation) {
  std::string bytes(kPlan.file.size, '\0');
  FillBlocks(kPlan.Header(generation), 0, bytes);
  return bytes;
}

Ranges Check(const std::string& events, const std::string& content) {
  const TempDir dir;
  WriteFile(dir.path() / "f", content);
  return VerifyPattern(dir.path() / "f", Parse(kHead + events));
}

TEST(Journal, TellsReportedSilentAndUnsyncedApart) {
  EXPECT_EQ(
      Check(kFirstPass +
                "write 0 0 ok\nfsync 0 ok\nwrite 0 1 ok\nfsync 0 EIO\nfsync 0 ok\nwrite 0 2 ok\n",
            ""),
      (Ranges{{0, 1000, kMissing, kSilent},
              {1000, 1000, kMissing, kReported},
              {2000, 1000, kMissing, kUnsynced},
              {3000, 1000, kMissing, kUnknown}}));
}

// NFS gives the error of an earlier write to a later one.
TEST(Journal, AnErrorConcernsAllThatWasWrittenSinceTheLastSync) {
  EXPECT_EQ(Check("write 0 0 ok\nwrite 0 1 ENOSPC\nwrite 0 2 ok\nclose 0 ok\nend\n", ""),
            (Ranges{{0, 2000, kMissing, kReported}, {2000, 1000, kMissing, kSilent}}));
}

TEST(Journal, OneThatIsCutShortExcusesOnlyWhatIsPastTheEndOfTheFile) {
  const std::string events = kFirstPass + "write 0 0 ok\n";
  const std::string content = Generation(1).substr(0, 2500) + Generation(0).substr(2500);
  EXPECT_EQ(Check(events + "write 0", content), (Ranges{{2500, 1500, kStale, kUnknown}}));
  EXPECT_EQ(Check(events + "end\n", content), (Ranges{{2500, 1500, kStale, kUnknown}}));
  EXPECT_EQ(Check(events + "close 0 EIO\nend\n", content),
            (Ranges{{1000, 1500, kForeign, kSilent}}));
  EXPECT_EQ(Check("write 0 0 ok\n", Generation(1)), Ranges{});
  EXPECT_EQ(Check("write 0 0 ok\n", Generation(1).substr(0, 2500)), Ranges{});
}

TEST(Journal, MayBeSavedOnWindows) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : kHead + "write 0 0 ok\nclose 0 EIO\nend") {
    text += c == '\n' ? "\r\n\r\n" : std::string(1, c);
  }
  EXPECT_EQ(Parse(text).At(0).fate, kReported);
}

TEST(Journal, IsRefusedWithTheLineAndTheCause) {
  EXPECT_THAT(Refusal(""), HasSubstr("no journal"));
  EXPECT_THAT(Refusal("hello\n"), HasSubstr("j:1: this is not a journal"));
  EXPECT_THAT(Refusal(std::string(1 << 20, 'x')), HasSubstr("j:1:"));
  EXPECT_THAT(Refusal("fraglab-journal 3\n"), HasSubstr("newer fraglab"));
  EXPECT_THAT(Refusal("fraglab-journal 1\nplan seed 1\n"), HasSubstr("j:2:"));
  EXPECT_THAT(Refusal(kHead + "write 0 1 ok\n"), HasSubstr("j:4: this step is out of turn"));
  EXPECT_THAT(Refusal(kHead + "write 1 0 ok\n"), HasSubstr("no such writer"));
  EXPECT_THAT(Refusal(kHead + "write 0 0 fine\n"), HasSubstr("'fine'"));
}

TEST(Journal, ACarefulWriterStopsAtItsFirstError) {
  const TempDir dir;
  const WriteResult result =
      WritePattern("/dev/full", {.file = {1, 4000}, .chunk = 1000, .careful = true},
                   {.journal = dir.path() / "j"});
  EXPECT_TRUE(result.stopped);
  EXPECT_EQ(VerifyPattern(dir.path() / "absent", Parse(ReadFile(dir.path() / "j"))),
            (Ranges{{0, 1000, kMissing, kReported}}));
}

// Written with every option that changes the content, or its order.
TEST(Journal, Format1StillDescribesItsFile) {
  const fs::path file = FIXTURES "/integrity/format-1-holes.bin";
  const History history = Parse(ReadFile(FIXTURES "/integrity/format-1-holes.journal"));
  EXPECT_EQ(VerifyPattern(file, history), Ranges{});
  Reader reader(file);
  EXPECT_EQ(VerifyPattern(file, History(Identify(reader).value())), Ranges{});
  std::vector<uint64_t> order;
  order.reserve(history.plan().Chunks());
  for (uint64_t position = 0; position < history.plan().Chunks(); ++position) {
    order.push_back(history.plan().ChunkAt(position));
  }
  EXPECT_THAT(order, testing::ElementsAre(7, 1, 9, 0, 6, 3, 4, 5, 8, 2));
}

TEST(Journal, Format2StillDescribesItsFile) {
  const fs::path journal = FIXTURES "/integrity/format-2.journal";
  const fs::path file = FIXTURES "/integrity/format-1.bin";
  EXPECT_EQ(VerifyPattern(file, Parse(ReadFile(journal))), Ranges{});
  EXPECT_THAT(ReadFile(journal), testing::StartsWith(JournalGreeting(journal, file) + "\n"));
}

}  // namespace
}  // namespace fraglab

// What is the user's survives every command, and what release 04d8124 left is still fraglab's.

#include <nlohmann/json.hpp>

#include "tests/e2e/fraglab.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Ownership : public FraglabTest {
 protected:
  Ownership() {
    env_["XDG_CACHE_HOME"] = dir() / "cache";
    fs::copy(FIXTURES "/release-04d8124", dir() / "old",
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }

  // The command is refused, and `file` stays as it is.
  void ExpectSpared(const std::vector<std::string>& arguments, const std::string& file) const {
    const std::string before = ReadFile(dir() / file);
    EXPECT_THAT(Said(arguments, 2), HasSubstr(fs::path(file).filename().string()));
    EXPECT_TRUE(ReadFile(dir() / file) == before) << file;
  }

  // A copy of the stored night, as nights/NAME.
  void Night(const std::string& name, const std::function<void(json&)>& edit = {}) const {
    Sh("mkdir -p nights; cp -a old/nights/20* nights/" + name);
    json run = json::parse(ReadFile(dir() / "nights" / name / "run.json"));
    run["started"] = "2020-01-0" + name + "T00:00:00Z";
    if (edit) {
      edit(run);
    }
    Given("nights/" + name + "/run.json", run.dump());
  }

  static void Crash(json& run) {
    run["trials"][0].update({{"outcome", "crashed"}, {"signature", "BUG in f"}});
  }

  const std::string page_ = "<!DOCTYPE html>\n<title>fraglab, by me</title>\n";
};

TEST_F(Ownership, WriteSparesWhatOnlyContainsItsBlocks) {
  Sh(R"("$0" write h --size 8M --holes; echo mine >notes; tar -Scf ev.tar h notes
    cp h marked; dd if=notes of=marked bs=1k seek=5000 conv=notrunc)");
  ExpectSpared({"write", "ev.tar"}, "ev.tar");
  ExpectSpared({"write", "marked"}, "marked");
  Sh("dd if=/dev/zero of=h bs=1000 count=99 conv=notrunc; truncate -s 5000001 h");
  Said({"write", "h", "--size", "1M"}, 0);
}

TEST_F(Ownership, AJournalBelongsToItsFile) {
  const std::vector<std::string> again = {"write", "a", "--size", "1M", "--journal", "j"};
  Said(again, 0);
  ExpectSpared({"write", "b", "--size", "1M", "--journal", "j"}, "j");
  ExpectSpared({"write", "b", "--size", "1M", "--journal", "old/written.journal"},
               "old/written.journal");
  Said(again, 0);
  Sh("rm a");
  Said(again, 0);
}

TEST_F(Ownership, HtmlReplacesOnlyItsOwnPageAndKeepsModeAndLink) {
  Given("www/a.html", page_);
  Given("www/b.html", page_);
  ExpectSpared({"scan", "--html", "www/a.html", "www/b.html"}, "www/a.html");
  ExpectSpared({"scan", "--html", "old/run/report.html", "www"}, "old/run/report.html");
  Sh("chmod 600 old/scan.html; ln -s old/scan.html link");
  Said({"scan", "www", "--html", "link"}, 0);
  EXPECT_TRUE(fs::is_symlink(dir() / "link"));
  EXPECT_EQ(Sh("stat -c %a old/scan.html"), "600\n");
  EXPECT_THAT(ReadFile(dir() / "old/scan.html"), HasSubstr("of 2 files"));
}

TEST_F(Ownership, ReportsAndTheIndexSpareTheUsersOwn) {
  Night("1");
  for (const std::string name : {"report.html", "junit.xml", "results.ktap", "run.json"}) {
    Given("proj/" + name, name == "run.json" ? "{\"format\": 1}" : page_);
    ExpectSpared({"merge", "nights/1", "--out", "proj"}, "proj/" + name);
    Sh("rm -r proj");
  }
  Given("nights/index.html", page_);
  ExpectSpared({"history", "nights"}, "nights/index.html");
  Given("old/run/junit.xml", "<testsuites name=\"mine\"/>");
  ExpectSpared({"report", "old/run"}, "old/run/junit.xml");
}

TEST_F(Ownership, WhatTheReleaseLeftOpensAndIsReplaced) {
  for (int round = 0; round < 2; ++round) {
    Said({"verify", "old/written", "--journal", "old/written.journal"}, 0);
    Said({"write", "old/written", "--size", "8K", "--journal", "old/written.journal"}, 0);
    Said({"verify", "old/written", "--html", "old/scan.html"}, 0);
    EXPECT_THAT(Said({"report", "old/run"}, 0), HasSubstr("sparse-write"));
    EXPECT_THAT(Said({"history", "old/nights"}, 0), HasSubstr("Over 1 night"));
    Said({"merge", "old/nights/latest", "--out", "old/run"}, 0);
  }
  EXPECT_TRUE(fs::exists(dir() / "old/run/earlier-2/run.json"));
}

TEST_F(Ownership, RetentionSparesUsersFilesAndTheLastEvidence) {
  Night("1", Crash);
  Night("2", Crash);
  Night("3");
  Night("4");
  Night("5", [](json& run) { run.update({{"trials", json::array()}, {"complete", false}}); });
  Given("nights/3/notes.txt", "mine");
  Given("nights/3/consoles/mine.log", "mine");
  Said({"history", "nights", "--keep", "1"}, 3);
  EXPECT_EQ(Sh("cd nights; echo */run.json; ls -d 1 2>/dev/null || find 3 -type f | sort"),
            "2/run.json 4/run.json 5/run.json\n3/consoles/mine.log\n3/notes.txt\n");
}

TEST_F(Ownership, ANightThatCannotBeReadIsNotGreen) {
  Night("1");
  for (const char* content : {"", "{\"format\": 99}"}) {
    Given("nights/2/run.json", content);
    EXPECT_THAT(Said({"history", "nights", "--keep", "1"}, 3), HasSubstr("2/run.json"));
    EXPECT_THAT(ReadFile(dir() / "nights/index.html"),
                HasSubstr("Last night: no answer, as nothing ran"));
  }
}

TEST_F(Ownership, OnePlansNightDoesNotAnswerForAnothers) {
  Night("1", Crash);
  Night("2", [](json& run) { run["night"]["plan"] = "other"; });
  EXPECT_THAT(Said({"history", "nights"}, 3), AllOf(HasSubstr("0 fixed"), HasSubstr("BUG in f")));
}

TEST_F(Ownership, CleanRemovesOnlyTheCachesEntries) {
  Said({"clean"}, 0);
  EXPECT_EQ(Sh("stat -c %a cache/fraglab"), "700\n");
  for (const char* name : {".git/HEAD", "README.md", "logs/mine.log", "images/logo.png",
                           "sources/a.c", "images/0123456789abcdef0123456789abcdef/initramfs"}) {
    Given(fs::path("cache/fraglab") / name, "x");
  }
  EXPECT_THAT(Said({"clean"}, 0), Not(HasSubstr("freed 0 B")));
  EXPECT_EQ(Sh("cd cache/fraglab; find . -type f -size +0 | LC_ALL=C sort | xargs"),
            "./.git/HEAD ./README.md ./images/logo.png ./logs/mine.log ./sources/a.c\n");
}

}  // namespace
}  // namespace fraglab

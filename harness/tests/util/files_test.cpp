#include "util/files.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>

#include "tests/util/errors.h"

namespace fraglab {
namespace {

std::ptrdiff_t Entries(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST(Files, BinaryContentSurvivesAndOverwritingTruncates) {
  const TempDir dir;
  const std::string data = std::string(200000, '\0') + "\r\n\xff";
  WriteFile(dir.path() / "f", data);
  EXPECT_TRUE(ReadFile(dir.path() / "f") == data);
  WriteFile(dir.path() / "f", "short");
  EXPECT_EQ(ReadFile(dir.path() / "f").size(), 5U);
}

TEST(Files, FailuresNameThePathAndTheCause) {
  const TempDir dir;
  EXPECT_THAT([&] { ReadFile(dir.path() / "gone", ExitCode::kBadInput); },
              Fails(ExitCode::kBadInput, "/gone: No such file"));
  EXPECT_THAT([&] { ReadFile(dir.path()); }, Fails(ExitCode::kHarnessError, "Is a directory"));
  EXPECT_THAT([] { WriteFile("/dev/full", "x"); },
              Fails(ExitCode::kHarnessError, "/dev/full: No space left"));
  EXPECT_THAT([&] { TempDir(dir.path() / "gone"); },
              Fails(ExitCode::kHarnessError, "/gone: No such"));
}

TEST(Files, ReplaceLeavesEarlierReadersTheOldContent) {
  const TempDir dir;
  ReplaceFile(dir.path() / "f", "old");
  const Fd reader = Open(dir.path() / "f", O_RDONLY);
  ReplaceFile(dir.path() / "f", "new");
  EXPECT_EQ(ReadAll(reader.get(), "f"), "old");
  EXPECT_EQ(ReadFile(dir.path() / "f"), "new");
  EXPECT_EQ(Entries(dir.path()), 1);
}

TEST(Files, ReplaceThatRunsOutOfRoomKeepsTheOldContent) {
  const TempDir dir;
  WriteFile(dir.path() / "f", "old");
  const auto replace_under_limit = [&] {
    const rlimit limit = {1000, 1000};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, SIG_IGN);
    try {
      ReplaceFile(dir.path() / "f", std::string(2000, 'x'));
    } catch (const Error& error) {
      ::_exit(static_cast<int>(error.code()));
    }
  };
  EXPECT_EXIT(replace_under_limit(), testing::ExitedWithCode(4), "");
  EXPECT_EQ(ReadFile(dir.path() / "f"), "old");
  EXPECT_EQ(Entries(dir.path()), 1);
}

TEST(Files, TempDirTakesItsContentAlongButFollowsNoLink) {
  const TempDir outer;
  WriteFile(outer.path() / "keep", "");
  {
    const TempDir inner(outer.path());
    fs::create_directories(inner.path() / "a/b");
    fs::create_symlink(outer.path(), inner.path() / "link");
  }
  EXPECT_TRUE(fs::exists(outer.path() / "keep"));
  EXPECT_EQ(Entries(outer.path()), 1);
}

}  // namespace
}  // namespace fraglab

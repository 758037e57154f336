#include "integrity/verify.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "integrity/block.h"
#include "tests/integrity/print.h"

namespace fraglab {
namespace {

using enum DamageKind;
using Ranges = std::vector<Damage>;

constexpr FileSpec kFile{42, 600'001};

std::string Bytes(const FileSpec& file, uint64_t offset, uint64_t length) {
  std::string bytes(length, '\0');
  FillBlocks({.file = file}, offset, bytes);
  return bytes;
}

class Plain : public ::testing::Test {
 protected:
  Ranges Check(const std::string& content) {
    WriteFile(path_, content);
    return VerifyPattern(path_, history_);
  }

  const History history_{WritePlan{kFile}};
  const TempDir dir_;
  const fs::path path_ = dir_.path() / "f";
  const std::string good_ = Bytes(kFile, 0, kFile.size);
};

TEST_F(Plain, AbsentEmptyAndShortFilesAreMissing) {
  EXPECT_EQ(VerifyPattern(path_, history_), (Ranges{{0, kFile.size, kMissing}}));
  EXPECT_EQ(Check(""), (Ranges{{0, kFile.size, kMissing}}));
  EXPECT_EQ(Check(good_.substr(0, kFile.size - 1)), (Ranges{{kFile.size - 1, 1, kMissing}}));
  EXPECT_EQ(Check(good_), Ranges{});
}

TEST_F(Plain, ExcessIsDamageEvenIfItContinuesThePattern) {
  EXPECT_EQ(Check(Bytes(kFile, 0, kFile.size + 900)), (Ranges{{kFile.size, 900, kGarbled}}));
  EXPECT_EQ(Check(good_ + '\0'), (Ranges{{kFile.size, 1, kZeros}}));
}

TEST_F(Plain, TellsHolesFromZeros) {
  constexpr uint64_t kUnit = 64 << 10;  // no smaller than a file system's block

  const Fd fd = Open(path_, O_WRONLY | O_CREAT);
  WriteAll(fd.get(), good_.substr(0, kUnit - 10) + std::string(10, '\0'), "f");
  ASSERT_EQ(::pwrite(fd.get(), &good_[3 * kUnit], kUnit, 3 * kUnit), kUnit);
  fs::resize_file(path_, kFile.size);
  if (::lseek(fd.get(), 0, SEEK_HOLE) != kUnit) {
    GTEST_SKIP() << "this file system does not report holes";
  }
  EXPECT_EQ(VerifyPattern(path_, history_), (Ranges{{kUnit - 10, 10, kZeros},
                                                    {kUnit, 2 * kUnit, kHole},
                                                    {4 * kUnit, kFile.size - 4 * kUnit, kHole}}));
}

TEST_F(Plain, OneGoodByteSeparatesZeros) {
  EXPECT_EQ(Check(std::string(good_).replace(511, 1, 1, '\0').replace(513, 2, 2, '\0')),
            (Ranges{{511, 1, kZeros}, {513, 2, kZeros}}));
}

TEST_F(Plain, RefusesWhatIsNotARegularFile) {
  ASSERT_EQ(::mkfifo(path_.c_str(), 0600), 0);
  EXPECT_THROW(VerifyPattern(path_, history_), Error);
  EXPECT_THROW(VerifyPattern(dir_.path(), history_), Error);
}

}  // namespace
}  // namespace fraglab

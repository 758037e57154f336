#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "integrity/block.h"
#include "integrity/writer.h"

namespace fraglab {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

constexpr FileSpec kReleased{0xfedcba9876543210, 1300};

std::string Released() {
  return ReadFile(FIXTURES "/integrity/format-1.bin");
}

TEST(Pattern, AnyRangeIsAsInFormat1) {
  const std::string released = Released();
  for (size_t offset = 0; offset < kReleased.size; offset += 37) {
    std::string bytes(std::min<size_t>(777, kReleased.size - offset), '\0');
    FillBlocks({.file = kReleased}, offset, bytes);
    ASSERT_EQ(bytes, released.substr(offset, bytes.size())) << offset;
  }
}

TEST(Pattern, HasNoZeroByte) {
  std::string bytes(1 << 20, '\0');
  FillBlocks({.file = {0, bytes.size()}}, 0, bytes);
  EXPECT_EQ(bytes.find('\0'), std::string::npos);
}

TEST(Header, KeepsEveryFieldAndNoticesEveryFlippedBit) {
  const BlockHeader header{{~0ULL, 1ULL << 63}, 5ULL << 40, 7, (1ULL << 56) - 1};
  std::string bytes(kHeaderSize, '\0');
  FillBlocks(header, header.offset, bytes);
  EXPECT_EQ(DecodeHeader(bytes), header);
  EXPECT_FALSE(DecodeHeader(bytes.substr(0, kHeaderSize - 1)));
  for (size_t bit = 0; bit < 8 * kHeaderSize; ++bit) {
    std::string flipped = bytes;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    EXPECT_FALSE(DecodeHeader(flipped)) << bit;
  }
}

TEST(Writer, ReplacesTheFileChunkByChunk) {
  const TempDir dir;
  WriteFile(dir.path() / "f", std::string(5000, 'x'));
  std::vector<uint64_t> offsets;
  const WriteResult result =
      WritePattern(dir.path() / "f", {kReleased, 500},
                   {.before_write = [&](uint64_t at) { offsets.push_back(at); }});
  EXPECT_EQ(ReadFile(dir.path() / "f"), Released());
  EXPECT_THAT(offsets, ElementsAre(0, 500, 1000));
  EXPECT_THAT(result.write, ElementsAre(Pair("ok", 3)));
  EXPECT_EQ(result.fsync, "ok");
  EXPECT_EQ(result.close, "ok");
}

TEST(Writer, GoesOnAtTheNextChunkAfterAShortWriteAndAnError) {
  const TempDir dir;
  rlimit usual{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  const auto limit_second_chunk = [&](uint64_t offset) {
    const rlimit limit{offset == 500 ? 600 : usual.rlim_cur, usual.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  };
  const WriteResult result =
      WritePattern(dir.path() / "f", {kReleased, 500}, {.before_write = limit_second_chunk});
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(result.write, ElementsAre(Pair("EFBIG", 1), Pair("ok", 2)));
  EXPECT_EQ(ReadFile(dir.path() / "f"), Released().replace(600, 400, 400, '\0'));
}

TEST(Writer, RecordsWhatFsyncSaid) {
  const WriteResult result = WritePattern("/dev/full", {kReleased});
  EXPECT_THAT(result.write, ElementsAre(Pair("ENOSPC", 1)));
  EXPECT_EQ(result.fsync, "EINVAL");
}

TEST(Writer, RefusesWhatItCannotStart) {
  const TempDir dir;
  EXPECT_THROW(WritePattern(dir.path() / "f", {kReleased, 0}), Error);
  EXPECT_THROW(WritePattern(dir.path() / "no/f", {kReleased}), Error);
}

}  // namespace
}  // namespace fraglab

#include "scan/scan.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/integrity/print.h"

namespace fraglab {
namespace {

using enum DamageKind;
using Ranges = std::vector<Damage>;

constexpr size_t kPage = 4096;

std::string Zeroed(std::string bytes, size_t offset, size_t length) {
  return bytes.replace(offset, length, length, '\0');
}

class Scanning : public testing::Test {
 protected:
  Scanning() {
    std::generate(data_.begin(), data_.end(),
                  [&] { return static_cast<char>(1 + random_() % 255); });
  }

  Ranges Found(const std::string& content, int least_score, uint64_t least = kPage,
               Reader* copy = nullptr) {
    WriteFile(dir_.path() / "file", content);
    Reader reader(dir_.path() / "file");
    Ranges ranges;
    Scan("file", reader, copy, least, [&](const Finding& finding) {
      if (finding.score >= least_score) {
        ranges.push_back(finding.range);
      }
    });
    return ranges;
  }

  bool Suspect(const std::string& content, uint64_t least = kPage) {
    EXPECT_THAT(Found(content, 0, least), testing::Not(testing::IsEmpty()));
    return !Found(content, Finding::kSuspect, least).empty();
  }

  const TempDir dir_;
  std::mt19937 random_{1};
  std::string data_ = std::string(2 * Reader::kReadSize + 75'712, 'x');
};

TEST_F(Scanning, FindsTheRunsThatALookAtEveryByteFinds) {
  for (int round = 0; round < 30; ++round) {
    const uint64_t least = 1 + random_() % (1 << random_() % 14);
    std::string content = data_;
    for (int i = 0; i < 30; ++i) {
      // Often at the ends of the file and of the reader's buffer.
      const size_t near =
          Reader::kReadSize * (random_() % 3) + data_.size() - random_() % (least + 2);
      const size_t at = (random_() % 3 == 0 ? near : random_()) % data_.size();
      const size_t length = random_() % 2 == 0 ? least - random_() % 2 : random_() % (3 * least);
      std::fill_n(&content[at], std::min(length, content.size() - at), '\0');
    }
    Ranges expected;
    for (size_t at = 0; (at = content.find('\0', at)) != std::string::npos;) {
      const size_t end = std::min(content.find_first_not_of('\0', at), content.size());
      if (end - at >= least) {
        expected.push_back({at, end - at, kZeros});
      }
      at = end;
    }
    ASSERT_EQ(Found(content, 0, least), expected) << round;
  }
}

TEST_F(Scanning, SuspectsPagesCutOutOfDataAndNotPadding) {
  EXPECT_TRUE(Suspect(Zeroed(data_, 3 * kPage, kPage)));
  EXPECT_TRUE(Suspect(Zeroed(data_, 3 * kPage - 1, kPage + 3)));
  EXPECT_TRUE(Suspect(Zeroed(data_, 0, 8 * kPage)));
  EXPECT_TRUE(Suspect(Zeroed(data_, 3 * kPage - 900, kPage + 1000)));
  EXPECT_FALSE(Suspect(Zeroed(Zeroed(data_, 3 * kPage - 990, 80), 3 * kPage - 900, kPage + 900)));
  EXPECT_FALSE(Suspect(data_ + std::string(3 * kPage, '\0')));
  EXPECT_FALSE(Suspect(data_.substr(0, kPage) + std::string(99 * kPage, '\0')));
  EXPECT_FALSE(Suspect(std::string(kPage, '\0')));
  EXPECT_FALSE(Suspect(Zeroed(data_, 0, 1), 1));
}

TEST_F(Scanning, MoreLossHidesNone) {
  EXPECT_TRUE(Suspect(Zeroed(Zeroed(data_, 100'001, 64'000), 166'001, 64'000)));
  EXPECT_TRUE(Suspect(Zeroed(data_, 50'001, data_.size() - 50'001)));
}

TEST_F(Scanning, SuspectsAnyRunInText) {
  EXPECT_TRUE(Suspect(Zeroed(std::string(9000, 't'), 1234, 37), 8));
  EXPECT_FALSE(Suspect(Zeroed(data_, 1234, 37), 8));
}

TEST_F(Scanning, KnowsFormatsThatHoldZeros) {
  const std::string cut = Zeroed(data_, 3 * kPage, kPage);
  EXPECT_FALSE(Suspect(Zeroed(cut, 72, 20).replace(0, 16, "SQLite format 3", 16)));
  EXPECT_FALSE(Suspect(Zeroed(cut, 1300, 200).replace(1080, 2, "\x53\xef")));
  EXPECT_TRUE(Suspect(std::string(cut).replace(1080, 2, "\x53\xef")));
  EXPECT_TRUE(Suspect(Zeroed(cut, 300, 200).replace(257, 5, "ustar")));
  const std::string padded = Zeroed(std::string(20'000, 't'), 1234, 2 * kPage - 1234);
  EXPECT_FALSE(Suspect(Zeroed(padded, 300, 200).replace(257, 5, "ustar")));
  EXPECT_TRUE(Suspect(std::string(padded).replace(257, 5, "ustar")));
}

TEST_F(Scanning, AGoodCopyDecides) {
  const std::string good = Zeroed(data_, kPage, kPage);
  WriteFile(dir_.path() / "copy", good);
  Reader copy(dir_.path() / "copy");
  std::string bad = Zeroed(Zeroed(good, 50'001, 5000), 70'000, 20).substr(0, 500'000);
  bad[300'000] ^= 0x55;
  EXPECT_EQ(Found(good, Finding::kSuspect, kPage, &copy), Ranges{});
  EXPECT_EQ(Found(good + "x", Finding::kSuspect, kPage, &copy),
            (Ranges{{good.size(), 1, kGarbled}}));
  EXPECT_EQ(Found(bad, Finding::kSuspect, kPage, &copy),
            (Ranges{{50'001, 5000, kZeros},
                    {70'000, 20, kZeros},
                    {300'000, 1, kGarbled},
                    {500'000, good.size() - 500'000, kMissing}}));
}

}  // namespace
}  // namespace fraglab

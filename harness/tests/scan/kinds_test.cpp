// What `scan` suspects with no option, in each kind of file.
#include <gmock/gmock.h>

#include <cstring>
#include <fstream>
#include <map>
#include <numeric>
#include <random>
#include <span>

#include "scan/scan.h"
#include "tests/integrity/print.h"

namespace fraglab {
namespace {

using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr size_t k4K = 4096;

struct Loss {
  size_t offset;
  size_t length;
};
using Losses = std::vector<Loss>;

std::string Without(std::string bytes, const Losses& losses) {
  for (const auto [offset, length] : losses) {
    bytes.replace(offset, length, length, '\0');
  }
  return bytes;
}

template <typename Element>
std::string Array(size_t size, Element element) {
  std::string bytes;
  for (size_t i = 0; bytes.size() < size; ++i) {
    const auto value = element(i);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  return bytes.substr(0, size);
}

class Kinds : public testing::Test {
 protected:
  std::vector<Finding> Scanned(int least_score, const std::string& name = "file") {
    Reader reader(path_);
    std::vector<Finding> findings;
    Scan("dir.so" / fs::path(name), reader, nullptr, std::nullopt, [&](const Finding& finding) {
      if (finding.score >= least_score) {
        findings.push_back(finding);
      }
    });
    return findings;
  }

  std::vector<Damage> Suspects(const std::string& content, const std::string& name = "file") {
    WriteFile(path_, content);
    std::vector<Damage> ranges;
    for (const Finding& finding : Scanned(Finding::kSuspect, name)) {
      ranges.push_back(finding.range);
    }
    return ranges;
  }

  // The suspects are the losses, each with the data's own zeros that touch it.
  void ExpectFound(const std::string& good, const Losses& losses) {
    const std::string bad = Without(good, losses);
    std::vector<Damage> expected;
    for (const auto [offset, length] : losses) {
      const size_t begin = bad.find_last_not_of('\0', offset) + 1;
      const size_t end = std::min(bad.find_first_not_of('\0', offset), bad.size());
      expected.push_back({begin, end - begin, DamageKind::kZeros});
    }
    EXPECT_EQ(Suspects(bad), expected);
  }

  std::string Random(size_t size) {
    return Array(size, [&](size_t) { return static_cast<uint32_t>(random_()); });
  }

  static std::string Text(size_t size) {
    return Array(size, [](size_t i) { return "a line of text\n"[i % 15]; });
  }

  std::map<std::string, std::string> ThinData(size_t size) {
    return {
        {"int16", Array(size, [&](size_t) { return static_cast<uint16_t>(random_() % 100); })},
        {"int32", Array(size, [&](size_t) { return static_cast<uint32_t>(random_() % 1000); })},
        {"int64", Array(size, [&](size_t) { return static_cast<uint64_t>(random_() % 50); })},
        {"double", Array(size, [&](size_t) { return static_cast<double>(random_() % 50); })},
        {"UTF-16", Array(size, [](size_t i) { return u"a line of text\n"[i % 15]; })},
        {"records", Array(size,
                          [&](size_t i) {
                            return std::array<uint64_t, 3>{i, random_(), 7};
                          })},
    };
  }

  // The start of each block is as in fio's struct verify_header: magic, type, length, seed, offset.
  std::string Fio(uint64_t block, size_t blocks, size_t written) {
    std::vector<uint64_t> order(blocks);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random_);
    std::string bytes(block * blocks, '\0');
    for (const uint64_t index : std::span(order).first(written)) {
      const std::array<uint64_t, 3> header = {0x5'acca | block << 32, random_(), index * block};
      bytes.replace(index * block, block, Random(block));
      std::memcpy(&bytes[index * block], header.data(), sizeof header);
    }
    return bytes;
  }

  const TempDir dir_;
  const fs::path path_ = dir_.path() / "file";
  std::mt19937 random_{1};
};

TEST_F(Kinds, TextNeitherStartsNorEndsWithZeros) {
  for (const Loss loss : Losses{{0, 30}, {0, k4K}, {0, 49'000}, {49'990, 10}, {300, 49'700}}) {
    ExpectFound(Text(50'000), {loss});
  }
}

TEST_F(Kinds, ALossIsOneRunThoughOnlyItsWholeRecordsAreAHole) {
  constexpr size_t kKiB = 1024;
  const std::string bad = Without(Random(2048 * kKiB), {{1120 * kKiB, 512 * kKiB}});
  WriteFile(path_, bad.substr(0, 1152 * kKiB));
  fs::resize_file(path_, 1536 * kKiB);
  std::ofstream(path_, std::ios::app) << bad.substr(1536 * kKiB);
  EXPECT_THAT(Scanned(0), testing::ElementsAre(Field(&Finding::score, 95)));
}

TEST_F(Kinds, ZerosFromAnOldEndToAPageBoundaryAreSuspect) {
  std::map<std::string, std::string> files = ThinData(50'000);
  files["compressed"] = Random(50'000);
  files["text"] = Text(50'000);
  for (const auto& [kind, good] : files) {
    SCOPED_TRACE(kind);
    for (const size_t length : {200, 511, 2962, 4000}) {
      ExpectFound(good, {{2 * k4K - length, length}});
    }
    ExpectFound(good, {{1000, k4K - 1000}, {12 * k4K - 700, 700}});
  }
  ExpectFound(Random(3 << 20), {{(1 << 20) - 20, 20}});
}

TEST_F(Kinds, PaddingToAPageBoundaryIsNot) {
  const std::string data = Random(10 * k4K);
  const Loss pad = {2 * k4K - 900, 900};
  EXPECT_THAT(Suspects(Without(data, {{100, k4K - 100}})), IsEmpty()) << "after a header";
  EXPECT_THAT(Suspects(Without(data, {pad, {10 * k4K - 50, 50}})), IsEmpty()) << "at the end too";
  EXPECT_THAT(Suspects(Without(data, {pad, {30'000, 300}})), IsEmpty()) << "among long runs";
  EXPECT_THAT(Suspects(Without(data, {{2 * k4K - 900, 920}})), IsEmpty()) << "past the boundary";
  EXPECT_THAT(Suspects(Without(data, {pad, {5 * k4K - 600, 600}, {8 * k4K - 200, 200}})), IsEmpty())
      << "after each section of a program";
  Losses pads;
  for (size_t page = 1; page < 10; ++page) {
    pads.push_back({page * k4K - 100 * page, 100 * page});
  }
  EXPECT_THAT(Suspects(Without(data, pads)), IsEmpty()) << "on every page";
  for (Loss& each : pads) {
    each.offset += 128 << 10;
  }
  EXPECT_THAT(Suspects(Without(Random(8 << 20), pads)), IsEmpty()) << "in one part of a large file";
}

TEST_F(Kinds, LostPagesStandOutInThinData) {
  for (const auto& [kind, good] : ThinData(16 * k4K + 1000)) {
    SCOPED_TRACE(kind);
    ExpectFound(good, {});
    ExpectFound(good, {{3 * k4K, k4K}});
    ExpectFound(good, {{0, 2 * k4K}, {3 * k4K, k4K}, {5 * k4K, 8 * k4K}, {14 * k4K, k4K}});
    ExpectFound(good, {{16 * k4K, 1000}});
    ExpectFound(good.substr(0, 16 * k4K), {{13 * k4K, 3 * k4K}});
  }
  ExpectFound(ThinData(3 << 20)["int64"], {{300 * k4K, k4K}, {700 * k4K, 8 * k4K}});
}

TEST_F(Kinds, EmptyPagesInATableDoNot) {
  const std::string data = ThinData(16 * k4K)["int32"];
  const Loss page = {3 * k4K, k4K};
  EXPECT_THAT(Suspects(Without(data, {page, {50'000, 600}})), IsEmpty()) << "among long runs";
  EXPECT_THAT(Suspects(Without(data, {{3 * k4K - 200, k4K + 200}})), IsEmpty()) << "unaligned";
  EXPECT_THAT(Suspects(Without(data, {{k4K, 15 * k4K}})), IsEmpty()) << "preallocated";
  EXPECT_THAT(Suspects(Without(data, {{0, k4K}, {k4K + 8, 15 * k4K - 8}})), IsEmpty()) << "1 entry";
}

TEST_F(Kinds, AFileOfZerosIsSuspectByItsNameOrSize) {
  for (const char* name : {"libz.so", "libz.so.1.2", "libz.a", "z.o", "z.cpython-311.pyc", "z.jar",
                           "z.tar.gz", "z.cpp", "Z.TXT", "Makefile", "kern.log.1", "\xff.py"}) {
    for (const size_t size : {90, 8192, 9311}) {
      EXPECT_THAT(Suspects(std::string(size, '\0'), name), SizeIs(1)) << name << " " << size;
    }
    EXPECT_THAT(Suspects("", name), IsEmpty());
  }
  EXPECT_THAT(Suspects(std::string(9311, '\0'), "results"), SizeIs(1));
  fs::resize_file(path_, 0);
  fs::resize_file(path_, 9311);
  EXPECT_EQ(Scanned(Finding::kSuspect).at(0).range, (Damage{0, 9311, DamageKind::kHole}));
}

TEST_F(Kinds, APreallocatedFileIsNot) {
  for (const char* name : {"disk.img", "a.sqlite3", "a.db-wal", "lastlog", "0.timeindex"}) {
    EXPECT_THAT(Suspects(std::string(9311, '\0'), name), IsEmpty()) << name;
  }
  for (const size_t size : {8, 4096, 10'240, 65'537, 100'000}) {
    EXPECT_THAT(Suspects(std::string(size, '\0'), "also"), IsEmpty()) << size;
  }
  EXPECT_THAT(Suspects(std::string(1 << 20, '\0'), "redo.log"), IsEmpty());
}

TEST_F(Kinds, AnUnfinishedFioFileIsNotSuspect) {
  for (const size_t block : {512, 1000, 4096, 12'288, 131'072}) {
    for (const size_t written : {2, 20, 48}) {
      SCOPED_TRACE(testing::Message() << written << " blocks of " << block);
      EXPECT_THAT(Suspects(Fio(block, 64, written)), IsEmpty());
      EXPECT_THAT(Scanned(0), Each(Field(&Finding::reason, HasSubstr("unfinished"))));
    }
    EXPECT_THAT(Suspects(Without(Fio(block, 64, 64), {{30 * block, 34 * block}})), IsEmpty());
    EXPECT_THAT(Suspects(Fio(block, 8, 8) + std::string(block - 100, '\0')), IsEmpty());
  }
}

TEST_F(Kinds, NorIsOneWithSeveralHeadersInAWrite) {
  std::string bytes = Fio(65'536, 64, 30);
  for (size_t at = 0; at < bytes.size(); at += k4K) {
    if (const size_t first = at - at % 65'536; bytes[first] != '\0') {
      bytes.replace(at, 16, bytes.substr(first, 16).replace(4, 4, "\0\x10\0\0", 4));
    }
  }
  EXPECT_THAT(Suspects(bytes), IsEmpty());
}

TEST_F(Kinds, ALossInAFioFileIs) {
  for (const size_t block : {512, 1000, 4096, 65'536}) {
    SCOPED_TRACE(block);
    const std::string good = Fio(block, 64, 64);
    ExpectFound(good, {{0, block}, {9 * block, block}, {20 * block, block}, {63 * block, block}});
    ExpectFound(good, {{8 * block, 40 * block}});
    ExpectFound(good, {{8 * block, 8 * block}, {24 * block, 8 * block}, {40 * block, 8 * block}});
    ExpectFound(good, {{8 * block + 100, 3 * block - 100}});
  }
  const std::string half = Fio(65'536, 64, 32);
  ExpectFound(Fio(k4K, 2, 2), {{k4K + 1000, 600}});
  EXPECT_THAT(Suspects(Without(half, {{half.find_first_not_of('\0') + k4K, k4K}})), SizeIs(1));
  EXPECT_THAT(Suspects(Without(Fio(k4K, 512, 300), {{100 * k4K, 64 * k4K}})), SizeIs(1));
}

TEST_F(Kinds, ZerosInEveryFioBlockAreItsContent) {
  Losses compressible;
  for (size_t index = 0; index < 16; ++index) {
    compressible.push_back({index * k4K + 2000, k4K - 2000});
  }
  EXPECT_THAT(Suspects(Without(Fio(k4K, 16, 16), compressible)), IsEmpty());
}

}  // namespace
}  // namespace fraglab

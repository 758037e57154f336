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

}  // namespace
}  // namespace fraglab

// Random workloads, damaged at random in every kind. Each range must be found, and nothing else.

#include <fcntl.h>
#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <set>

#include "integrity/identify.h"
#include "integrity/journal.h"
#include "integrity/verify.h"
#include "integrity/writer.h"
#include "tests/integrity/print.h"

namespace fraglab {
namespace {

using enum DamageKind;
using Ranges = std::vector<Damage>;

constexpr uint64_t kPage = 4096;

WritePlan RandomPlan(std::mt19937_64& random) {
  while (true) {
    const WritePlan plan{
        .file = {random(), 300'000 + random() % 300'000},
        .chunk = random() % 2 == 0 ? kPage << random() % 5 : 1000 + random() % 70'000,
        .order = static_cast<Order>(random() % 3),
        .io = static_cast<Io>(random() % 3),
        .generations = 1 + random() % 3,
        .writers = 1 + random() % 3,
        .holes = random() % 3 == 0,
        .truncate = random() % 3 == 0,
        .fsync = false};
    try {
      plan.Validate();
      return plan;
    } catch (const Error&) {
      // Ignored: not every combination is a workload.
    }
  }
}

// Damages a file, and knows the result only from the good bytes and the bad.
class Vandal {
 public:
  Vandal(const fs::path& path, const WritePlan& plan, std::mt19937_64& random)
      : fd_(Open(path, O_WRONLY)), good_(ReadFile(path)), plan_(plan), random_(random) {}

  Ranges Strike() {
    const uint64_t size = good_.size() - (random_() % 4 == 0 ? 1 + random_() % 900 : 0);
    for (uint64_t at = random_() % 3; at + 5 * kPage < size; at += 128 + random_() % 20'000) {
      at = Spoil(at,
                 std::array{kHole, kZeros, kStale, kMisplaced, kForeign, kGarbled}[random_() % 6]);
    }
    // Not into a deliberate hole, which is not damage.
    if (size < good_.size() && good_[size] != '\0') {
      EXPECT_EQ(::ftruncate(fd_.get(), size), 0);
      done_.push_back({size, good_.size() - size, kMissing});
    }
    return done_;
  }

 private:
  std::string Wrong(DamageKind kind, uint64_t offset, uint64_t length) {
    const uint64_t shift = random_() % 2 == 0 ? 512 * (1 + random_() % 99) : 1 + random_() % 9999;
    BlockHeader header = plan_.Header(plan_.generations - 1);
    std::string bytes(length, '\0');
    if (kind == kStale) {
      FillBlocks(plan_.Header(random_() % header.generation), offset, bytes);
    } else if (kind == kMisplaced) {
      FillBlocks(header, offset + shift, bytes);
    } else if (kind == kForeign) {
      header.file = {random_(), 1 << 30};
      FillBlocks(header, random_() % 2 == 0 ? offset : shift, bytes);
    } else if (kind == kGarbled) {
      std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<char>(random_()); });
      bytes[length / 2] = '\x02';  // neither zero nor a byte of any pattern
    }
    return bytes;
  }

  // Returns where it ends.
  uint64_t Spoil(uint64_t begin, DamageKind kind) {
    // A copy must hold a whole header to be known for one.
    uint64_t length = kind == kStale || kind == kMisplaced || kind == kForeign
                          ? 576 + random_() % 8000
                          : 1 + random_() % (1 << random_() % 13);
    if (kind == kHole) {
      begin += -begin % kPage;
      length = kPage * (1 + random_() % 3);
    }
    // Wholly in data, or for wrong data wholly in a deliberate hole.
    const uint64_t zeros = std::count(&good_[begin], &good_[begin + length], '\0');
    if ((kind == kStale && plan_.generations == 1) ||
        (zeros > 0 && (zeros < length || kind == kHole || kind == kZeros || kind == kGarbled))) {
      return begin;
    }
    const std::string bytes = Wrong(kind, begin, length);
    if (kind != kHole) {
      EXPECT_EQ(::pwrite(fd_.get(), bytes.data(), length, begin), length);
    } else if (::fallocate(fd_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                           static_cast<off_t>(begin), static_cast<off_t>(length)) != 0) {
      return begin;
    }
    uint64_t first = 0;
    uint64_t end = length;
    while (bytes[first] == good_[begin + first]) {
      ++first;
    }
    while (bytes[end - 1] == good_[begin + end - 1]) {
      --end;
    }
    done_.push_back({begin + first, end - first, kind});
    return begin + length;
  }

  Fd fd_;
  std::string good_;
  const WritePlan& plan_;
  std::mt19937_64& random_;
  Ranges done_;
};

TEST(Property, EveryRangeOfEveryKindIsFoundAndNothingElse) {
  // Beside the build, as a temporary folder may be on a file system without O_DIRECT.
  const TempDir dir(fs::canonical("/proc/self/exe").parent_path());
  const fs::path path = dir.path() / "file";
  std::set<DamageKind> kinds;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const WritePlan plan = RandomPlan(random);
    ASSERT_FALSE(WritePattern(path, plan, {.journal = dir.path() / "journal"}).failed);
    std::ifstream journal(dir.path() / "journal");
    const History history = ReadJournal(journal, "journal");
    ASSERT_EQ(VerifyPattern(path, history), Ranges{});

    Ranges expected = Vandal(path, plan, random).Strike();
    Reader reader(path);
    ASSERT_EQ(VerifyPattern(path, History(Identify(reader).value())), expected);
    for (Damage& range : expected) {
      range.fate = Fate::kSilent;
      kinds.insert(range.kind);
    }
    ASSERT_EQ(VerifyPattern(path, history), expected);
  }
  EXPECT_EQ(kinds.size(), 7);
}

TEST(Property, ARandomOrderVisitsEachChunkOnce) {
  for (const uint64_t count : {1, 2, 3, 64, 1000}) {
    const WritePlan plan{.file = {count, count}, .chunk = 1, .order = Order::kRandom};
    uint64_t moved = 0;
    for (uint64_t position = 0; position < count; ++position) {
      ASSERT_LT(plan.ChunkAt(position), count);
      ASSERT_EQ(plan.PositionOf(plan.ChunkAt(position)), position);
      moved += plan.ChunkAt(position) != position ? 1 : 0;
    }
    EXPECT_GE(moved + 8, count);
  }
}

}  // namespace
}  // namespace fraglab

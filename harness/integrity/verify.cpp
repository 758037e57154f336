#include "integrity/verify.h"

#include <algorithm>
#include <optional>

#include "integrity/classify.h"
#include "util/interrupt.h"

namespace fraglab {
namespace {

using Content = Expected::Content;

class Verifier {
 public:
  Verifier(const History& history, const DamageSink& sink) : history_(history), ranges_(sink) {}

  void Present(Reader& reader) {
    for (uint64_t offset = 0; offset < reader.size();) {
      const uint64_t data = reader.NextData(offset);
      Absent(offset, data, DamageKind::kHole);
      const uint64_t hole = reader.NextHole(data);
      for (offset = data; offset < hole; offset = std::min(offset + Reader::kReadSize, hole)) {
        const uint64_t end = std::min(offset + Reader::kReadSize, hole);
        const Window window = reader.Read(offset - std::min(offset, kContext), end + kContext);
        ForEachSpan(offset, end, [&](uint64_t begin, const Expected& expected) {
          Classify(history_.plan(), expected, window, begin, ranges_);
        });
      }
    }
  }

  // A deliberate hole is missing only between data that is missing too. One after the last data
  // is where the writer stopped.
  void Absent(uint64_t from, uint64_t to, DamageKind kind) {
    uint64_t zeros = 0;
    ForEachSpan(from, to, [&](uint64_t begin, const Expected& expected) {
      if (kind == DamageKind::kMissing && !expected.reached) {
        unchecked_ += expected.end - begin;
        zeros = 0;
      } else if (expected.content == Content::kData) {
        ranges_.Add({begin - zeros, expected.end - begin + zeros, kind, expected.fate});
        zeros = 0;
      } else if (kind == DamageKind::kMissing) {
        zeros += expected.end - begin;
      }
    });
  }

  uint64_t Finish() {
    ranges_.Finish();
    return unchecked_;
  }

 private:
  void ForEachSpan(uint64_t begin, uint64_t end, const auto& check) {
    while (begin < end) {
      ThrowIfInterrupted();
      Expected expected =
          begin < history_.plan().file.size ? history_.At(begin) : Expected{.end = end};
      expected.end = std::min(expected.end, end);
      check(begin, expected);
      begin = expected.end;
    }
  }

  const History& history_;
  DamageRanges ranges_;
  uint64_t unchecked_ = 0;
};

}  // namespace

uint64_t Verify(Reader* reader, const History& history, const DamageSink& sink) {
  Verifier verifier(history, sink);
  if (reader != nullptr) {
    verifier.Present(*reader);
  }
  verifier.Absent(reader != nullptr ? reader->size() : 0, history.plan().file.size,
                  DamageKind::kMissing);
  return verifier.Finish();
}

std::vector<Damage> VerifyPattern(const fs::path& path, const History& history, Reader::View view) {
  std::optional<Reader> reader;
  if (fs::exists(path)) {
    reader.emplace(path, view);
  }
  std::vector<Damage> damage;
  Verify(reader ? &*reader : nullptr, history,
         [&](const Damage& range) { damage.push_back(range); });
  return damage;
}

}  // namespace fraglab

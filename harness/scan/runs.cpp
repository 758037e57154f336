#include "scan/runs.h"

#include <algorithm>

#include "scan/shape.h"

namespace fraglab {
namespace {

// Zeros of the data's own that may touch a hole, and are no part of it.
constexpr uint64_t kChance = 8;

class RunFinder {
 public:
  RunFinder(uint64_t least, uint64_t least_at_boundary, const DamageSink& sink)
      : least_(least), least_at_boundary_(least_at_boundary), sink_(sink) {}

  void Hole(uint64_t begin, uint64_t end) {
    if (hole_end_ == 0 && begin - start_ < kChance) {
      Close(begin);
    }
    hole_end_ = end;
  }

  void Data(const Window& window) {
    const std::string_view bytes = window.bytes;
    size_t at = LeadingZeros(bytes);
    while (at < bytes.size()) {
      Close(window.offset + at);
      if (least_ == 1) {
        at = std::min(bytes.find('\0', at), bytes.size() - 1);
      }
      // No run that is long enough fits between two probes, so most bytes are never looked at.
      while (at + 1 < bytes.size() && bytes[at] != '\0') {
        const uint64_t to_last_byte = kPage - (window.offset + at + 1) % kPage;
        at += std::min<uint64_t>(std::min(least_, to_last_byte), bytes.size() - 1 - at);
      }
      start_ = window.offset + bytes.find_last_not_of('\0', at) + 1;
      at += 1 + LeadingZeros(bytes.substr(at + 1));
    }
  }

  void Close(uint64_t end) {
    if (hole_end_ > 0 && end - hole_end_ < kChance) {
      Emit(hole_end_, DamageKind::kHole);
      hole_end_ = 0;
    }
    Emit(end, hole_end_ > 0 ? DamageKind::kHole : DamageKind::kZeros);
    hole_end_ = 0;
  }

 private:
  void Emit(uint64_t end, DamageKind kind) {
    const bool at_boundary = end / kPage > start_ / kPage;
    if (end - start_ >= least_ || (at_boundary && end - start_ >= least_at_boundary_)) {
      sink_({start_, end - start_, kind});
    }
    start_ = end;
  }

  uint64_t least_;
  uint64_t least_at_boundary_;
  const DamageSink& sink_;
  uint64_t start_ = 0;     // of the zeros that reach the place where we are
  uint64_t hole_end_ = 0;  // of the last hole among them, if any
};

}  // namespace

void FindZeroRuns(Reader& reader, uint64_t least, const DamageSink& sink,
                  uint64_t least_at_boundary) {
  RunFinder finder(least, least_at_boundary, sink);
  for (uint64_t offset = 0; offset < reader.size();) {
    const uint64_t data = reader.NextData(offset);
    if (data > offset) {
      finder.Hole(offset, data);
    }
    const uint64_t hole = reader.NextHole(data);
    for (offset = data; offset < hole; offset = std::min(offset + Reader::kReadSize, hole)) {
      finder.Data(reader.Read(offset, std::min(offset + Reader::kReadSize, hole)));
    }
  }
  finder.Close(reader.size());
}

}  // namespace fraglab

#include "scan/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

namespace fraglab {
namespace {

constexpr uint64_t kPage = 4096;
constexpr uint64_t kWriteUnit = 32 << 10;  // the usual values of wsize are multiples of it
// Zeros of the data's own that may touch a run.
constexpr uint64_t kSlack = 8;
constexpr uint64_t kEdge = 128;

struct Edge {
  bool exists = false;  // the run does not reach this end of the file
  bool aligned = false;
  // Of the nearest kEdge bytes.
  bool dense = false;  // less than half are zeros
  bool text = false;
  bool text_and_nuls = false;
  // Of the nearest page.
  bool solid = false;   // hardly any are zeros
  bool random = false;  // and nearly every value occurs, as in compressed data

  bool cut() const { return aligned && dense; }
};

// `near` and `wide` lie beside the run, whose edge is `excess` bytes beyond a page boundary.
Edge Examine(std::string_view near, std::string_view wide, uint64_t excess) {
  const ptrdiff_t zeros = std::ranges::count(near, '\0');
  const ptrdiff_t controls = std::ranges::count_if(near, IsControl);
  std::bitset<256> values;
  for (const unsigned char byte : wide) {
    values.set(byte);
  }
  const bool dense = 2 * zeros < std::ssize(near);
  const bool solid = dense && 16 * std::ranges::count(wide, '\0') < std::ssize(wide);
  return {.exists = !near.empty(),
          .aligned = excess < kSlack,
          .dense = dense,
          .text = !near.empty() && controls == 0,
          .text_and_nuls = controls - zeros <= 1,
          .solid = solid,
          .random = solid && values.count() >= 224};
}

// The wider look is only for long runs, of which a file cannot have many.
std::pair<Edge, Edge> EdgesOf(Reader& reader, const Damage& run) {
  const uint64_t reach = run.length >= kPage ? kPage : kEdge;
  std::string_view bytes = reader.Read(run.offset - std::min(run.offset, reach), run.offset).bytes;
  Edge before = Examine(bytes.substr(bytes.size() - std::min<size_t>(bytes.size(), kEdge)), bytes,
                        -run.offset % kPage);
  bytes = reader.Read(run.end(), run.end() + reach).bytes;
  Edge after = Examine(bytes.substr(0, kEdge), bytes, run.end() % kPage);
  if (run.length < 2 * kSlack) {
    before.aligned = after.aligned = false;  // it may be nothing but slack
  }
  return {before, after};
}

// Its blocks have no zero byte.
Finding InWrittenFile(const WritePlan& plan, const Damage& run) {
  for (uint64_t index = run.offset / plan.chunk; index * plan.chunk < run.end(); ++index) {
    if (!plan.IsHole(index, plan.generations - 1)) {
      return {run, Finding::kCertain, "`fraglab write` put data here"};
    }
  }
  return {run, 5, "left by `fraglab write --holes`"};
}

Finding BetweenData(const Damage& run, const Edge& before, const Edge& after) {
  if (before.cut() && after.cut()) {
    const bool whole_writes = run.length % kWriteUnit < 2 * kSlack;
    return {run, 70 + (whole_writes ? 15 : 0) + (run.kind == DamageKind::kHole ? 10 : 0),
            fmt::format("whole pages cut out of {}{}", before.text && after.text ? "text" : "data",
                        whole_writes ? ", a multiple of 32 KiB" : "")};
  }
  if (before.text && after.text) {
    return {run, 75, "NUL bytes in the middle of text"};
  }
  if (before.solid && after.solid && run.length >= kPage) {
    return {run, 60, "a long run of zeros in dense data"};
  }
  if (before.aligned && after.aligned) {
    return {run, 35, "whole pages, but the data beside them is thin"};
  }
  return {run, 10, "short, or beside thin data, like padding"};
}

Finding AtAnEnd(const Damage& run, const Edge& edge, uint64_t size) {
  const char* end = run.offset == 0 ? "start" : "end";
  if (run.length / 8 > size - run.length) {
    return {run, 20, fmt::format("nearly all of the file, at its {}, like preallocation", end)};
  }
  if (edge.cut()) {
    return {run, 55, fmt::format("whole pages cut from the {} of the data", end)};
  }
  if (edge.solid && run.length >= kWriteUnit) {
    return {run, 50, fmt::format("a long run of zeros at the {} of dense data", end)};
  }
  return {run, 10, fmt::format("at the {}, like padding", end)};
}

// Such a format pads up to a boundary, and its members have zeros of their own.
bool IsUsualIn(const ZeroFormat& format, const Edge& before, const Edge& after) {
  const bool torn = before.random && after.random && !after.aligned;
  return format.free_pages || !((before.cut() && after.cut()) || torn);
}

}  // namespace

Finding JudgeShape(Reader& reader, const FileNature& nature, const Damage& run) {
  if (nature.written) {
    return InWrittenFile(*nature.written, run);
  }
  if (run.length == reader.size()) {
    return {run, 30, "the whole file: never written, or all lost"};
  }
  const auto [before, after] = EdgesOf(reader, run);
  if (nature.format != nullptr && IsUsualIn(*nature.format, before, after)) {
    return {run, 5, fmt::format("usual in {}", nature.format->name)};
  }
  // A script may have a binary payload.
  if (nature.text && before.text_and_nuls && after.text_and_nuls &&
      !(before.cut() && after.cut())) {
    return {run, 75, "NUL bytes in text"};
  }
  if (before.exists && after.exists) {
    return BetweenData(run, before, after);
  }
  return AtAnEnd(run, before.exists ? before : after, reader.size());
}

}  // namespace fraglab

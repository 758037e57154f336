#include "scan/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

namespace fraglab {
namespace {

constexpr uint64_t kWriteUnit = 32 << 10;  // the usual values of wsize are multiples of it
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
  bool prose = false;   // none are zeros, few are controls, and they are varied but not random

  bool cut() const { return aligned && dense; }
};

std::bitset<256> ValuesIn(std::string_view bytes) {
  std::bitset<256> values;
  for (const unsigned char byte : bytes) {
    values.set(byte);
  }
  return values;
}

bool IsRandom(std::string_view bytes) {
  return ValuesIn(bytes).count() >= 248 && 64 * std::ranges::count(bytes, '\0') < std::ssize(bytes);
}

// `touching`, `near` and `wide` lie beside the run, whose edge is `excess` bytes beyond a page
// boundary.
Edge Examine(std::string_view near, std::string_view wide, std::string_view touching,
             uint64_t excess) {
  const ptrdiff_t zeros = std::ranges::count(near, '\0');
  const ptrdiff_t controls = std::ranges::count_if(near, IsControl);
  const std::bitset<256> values = ValuesIn(wide);
  const bool dense = 2 * zeros < std::ssize(near);
  const ptrdiff_t wide_zeros = std::ranges::count(wide, '\0');
  // Padding follows the header that gives its length, or a table.
  const bool solid =
      dense && 16 * wide_zeros < std::ssize(wide) && std::ranges::count(touching, '\0') < 5;
  return {.exists = !near.empty(),
          .aligned = excess < kSlack,
          .dense = dense,
          .text = !near.empty() && controls == 0,
          .text_and_nuls = controls - zeros <= 1,
          .solid = solid,
          .random = solid && values.count() >= 224,
          .prose = wide.size() >= kLongRun && wide_zeros == 0 && !values[0xff] &&
                   values.count() >= 8 &&
                   4 * std::ranges::count_if(wide, IsControl) < std::ssize(wide)};
}

// The wider look is only for long runs, of which a file cannot have many.
std::pair<Edge, Edge> EdgesOf(Reader& reader, const Damage& run) {
  const uint64_t reach = run.length >= kLongRun ? kPage : kEdge;
  std::string_view bytes = reader.Read(run.offset - std::min(run.offset, reach), run.offset).bytes;
  // Another loss nearby must not make compressed data look thin.
  const std::string loss(kPage / 4, '\0');
  if (const size_t at = bytes.rfind(loss);
      at != bytes.npos && IsRandom(bytes.substr(at + loss.size()))) {
    bytes.remove_prefix(at + loss.size());
  }
  const auto last = [&](size_t count) {
    return bytes.substr(bytes.size() - std::min(bytes.size(), count));
  };
  Edge before = Examine(last(kEdge), bytes, last(16), -run.offset % kPage);
  bytes = reader.Read(run.end(), run.end() + reach).bytes;
  if (const size_t at = bytes.find(loss); at != bytes.npos && IsRandom(bytes.substr(0, at))) {
    bytes = bytes.substr(0, at);
  }
  Edge after = Examine(bytes.substr(0, kEdge), bytes, bytes.substr(0, 16), run.end() % kPage);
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

Finding BetweenData(const Damage& run, const Edge& before, const Edge& after, bool brief) {
  if (before.cut() && after.cut() && !brief) {
    const bool whole_writes = run.length % kWriteUnit < 2 * kSlack;
    return {run, 70 + (whole_writes ? 15 : 0) + (run.kind == DamageKind::kHole ? 10 : 0),
            fmt::format("whole pages cut out of {}{}", before.text && after.text ? "text" : "data",
                        whole_writes ? ", a multiple of 32 KiB" : "")};
  }
  if ((before.prose && after.prose) || (before.text && after.text && !brief)) {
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
  // A header is shorter than this, or not like compressed data.
  const bool payload = edge.random && size - run.length >= kWriteUnit;
  if (LooksPreallocated(run, size) && !payload) {
    return {run, 20, fmt::format("nearly all of the file, at its {}, like preallocation", end)};
  }
  if (edge.cut()) {
    return {run, 55, fmt::format("whole pages cut from the {} of the data", end)};
  }
  if (edge.solid && run.length >= (payload ? kWriteUnit / 2 : kWriteUnit)) {
    return {run, 50, fmt::format("a long run of zeros at the {} of dense data", end)};
  }
  return {run, 10, fmt::format("at the {}, like padding", end)};
}

// Such a format pads up to a boundary, and its members have zeros of their own.
bool IsUsualIn(const ZeroFormat& format, const Damage& run, const Edge& before, const Edge& after) {
  // tar ends with zeros up to a multiple of 10 KiB, and seldom of more.
  const bool in_member = format.tight && (before.random || before.prose) &&
                         (after.exists ? after.random || after.prose : run.length > 2 * kWriteUnit);
  const bool torn = in_member || (before.random && after.random && !after.aligned);
  return format.free_pages || !((before.cut() && after.cut()) || torn);
}

}  // namespace

bool LooksPreallocated(const Damage& run, uint64_t size) {
  return (run.offset == 0 || run.end() == size) && run.length / 8 > size - run.length;
}

Finding JudgeShape(Reader& reader, const FileNature& nature, const Damage& run, bool brief) {
  if (nature.written) {
    return InWrittenFile(*nature.written, run);
  }
  const auto [before, after] = EdgesOf(reader, run);
  if (nature.format != nullptr && IsUsualIn(*nature.format, run, before, after)) {
    return {run, 5, fmt::format("usual in {}", nature.format->name)};
  }
  // A script may have a binary payload.
  if (nature.text && before.text_and_nuls && after.text_and_nuls &&
      !(before.cut() && after.cut())) {
    return {run, 75, "NUL bytes in text"};
  }
  if (before.exists && after.exists) {
    return BetweenData(run, before, after, brief);
  }
  return brief ? Finding{run, 10, "short, like padding"}
               : AtAnEnd(run, before.exists ? before : after, reader.size());
}

}  // namespace fraglab

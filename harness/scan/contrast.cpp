#include "scan/contrast.h"

#include <algorithm>

#include "scan/shape.h"

namespace fraglab {
namespace {

// The data's own zeros that may touch a run: a few small integers' worth.
constexpr uint64_t kMostTouching = 40;

uint64_t LongestRun(std::string_view bytes) {
  uint64_t longest = 0;
  uint64_t length = 0;
  for (const char byte : bytes) {
    length = byte == '\0' ? length + 1 : 0;
    longest = std::max(longest, length);
  }
  return longest;
}

}  // namespace

// Up to 1 MiB is read whole, and more in 16 places.
Contrast::Sample Contrast::Take(uint64_t begin, uint64_t end) {
  constexpr uint64_t kPlace = 64 << 10;
  const uint64_t stride = std::max(kPlace, (end - begin) / (16 * kPage) * kPage);
  Sample sample{begin};
  for (uint64_t at = begin; at < end; at = reader_.NextData(at + stride)) {
    const std::string_view bytes = reader_.Read(at, at + kPlace).bytes;
    for (size_t start = 0; start < bytes.size(); start += kPage) {
      const std::string_view page = bytes.substr(start, kPage);
      if (const size_t first = LeadingZeros(page); first < page.size()) {
        const size_t last = page.find_last_not_of('\0');
        sample.longest = std::max(sample.longest, LongestRun(page.substr(first, last - first)));
        sample.margins.push_back(std::max(first, page.size() - 1 - last));
      }
    }
  }
  return sample;
}

// A few long margins may be other losses. A format that aligns its parts has many.
bool Contrast::Sample::IsDwarfedBy(const Damage& run) const {
  const uint64_t wide = std::max(kLeast, 2 * longest);
  const ptrdiff_t padded = std::ranges::count_if(margins, [&](uint64_t m) { return m >= wide; });
  return longest <= std::min(run.length / 4, kPage / 16) &&
         padded <= std::min<ptrdiff_t>(4, 1 + std::ssize(margins) / 6);
}

// The sample of a large file may have missed this part of it.
bool Contrast::IsAlone(const Damage& run) {
  constexpr uint64_t kPart = 128 << 10;
  const uint64_t data = run.offset > 0 ? run.offset - 1 : run.end();
  if (const uint64_t begin = data - data % kPart; !nearby_ || nearby_->begin != begin) {
    nearby_ = Take(begin, std::min(begin + kPart, reader_.size()));
  }
  const auto quiet = [&](uint64_t begin, uint64_t end) {
    return LongestRun(reader_.Read(begin, end).bytes) <= std::min(run.length / 4, kPage / 16);
  };
  return nearby_->IsDwarfedBy(run) &&
         quiet(run.offset - std::min(run.offset, kLongRun), run.offset) &&
         quiet(run.end(), run.end() + kLongRun);
}

bool Contrast::EndsInPadding() {
  const uint64_t size = reader_.size();
  return size % kPage == 0 && !reader_.HasData(size - std::max(kLeast, 2 * whole_->longest), size);
}

std::optional<Finding> Contrast::Judge(const Damage& run) {
  const bool at_end = run.end() == reader_.size();
  const uint64_t excess = at_end ? 0 : run.end() % kPage;
  if (run.length < kLeast || excess > kMostTouching || LooksPreallocated(run, reader_.size())) {
    return std::nullopt;
  }
  if (!whole_) {
    whole_ = Take(0, reader_.size());
  }
  const uint64_t touching = std::clamp(whole_->longest, kSlack - 1, kMostTouching);
  const bool pages = -run.offset % kPage <= touching && run.length >= (at_end ? kLongRun : kPage);
  // What follows a short header is padding.
  const bool old_end = !at_end && run.length < kPage + excess && run.offset >= kLongRun;
  if (excess > touching || !(pages || old_end) || !whole_->IsDwarfedBy(run) || !IsAlone(run) ||
      (!pages && EndsInPadding())) {
    return std::nullopt;
  }
  if (pages) {
    return Finding{run, 55, "whole pages, in a file whose own runs of zeros are short"};
  }
  return Finding{run, 55, "up to a page boundary, as from an old end of file"};
}

}  // namespace fraglab

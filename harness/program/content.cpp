#include "program/content.h"

#include <fcntl.h>

#include <algorithm>

namespace fraglab::program {

Content::Content(const History& history, Files& files)
    : history_(history), files_(files), edges_(files.files.size()) {
  std::multimap<size_t, const Change*> copies;
  for (size_t file = 0; file < files.files.size(); ++file) {
    for (const Change& change : files.files[file].changes) {
      edges_[file].insert({change.from, change.to, change.least_size});
      if (change.source != kNever) {
        copies.emplace(change.call, &change);
      }
    }
  }
  for (const auto& [call, copy] : copies) {
    ResolveCopy(*copy);
  }
}

void Content::ResolveCopy(const Change& copy) {
  const Step& step = history_.calls[copy.call].step;
  const Sight source{copy.call, files_.openings[copy.source].file, copy.source};
  const size_t target = files_.openings[copy.opening].file;
  const File& from = files_.files[source.file];
  // Within a file, a copy that outruns the end can read what it has just written.
  const bool onto_itself = target == source.file && step.to_offset < step.offset + step.length &&
                           step.offset < step.to_offset + step.length;
  if (from.PromiseAt(history_, copy.call) == Promise::kNothing || onto_itself ||
      std::ranges::any_of(from.changes, [&](const Change& change) {
        return history_.Overlap(change.call, copy.call);
      })) {
    files_.files[target].Lose(copy.call);
    return;
  }
  const uint64_t start = copy.from - step.to_offset + step.offset;
  std::set<uint64_t> starts = {start};
  starts.insert(edges_[source.file].upper_bound(start),
                edges_[source.file].lower_bound(start + copy.to - copy.from));
  for (const uint64_t offset : starts) {
    const uint64_t there = offset - step.offset + step.to_offset;
    std::set<int> values;
    for (const int value : At(source, offset).values) {
      values.insert(value == kBeyondEnd ? kZero : Moved(value, offset, there));
    }
    copied_[&copy][there] = values;
    edges_[target].insert(there);
  }
}

std::set<int> Content::ValuesOf(const Change& change, uint64_t offset) const {
  const auto pieces = copied_.find(&change);
  return pieces == copied_.end() ? std::set{change.value}
                                 : std::prev(pieces->second.upper_bound(offset))->second;
}

bool Content::MustShow(const Change& change, const Sight& sight) const {
  if (change.doubtful) {
    return false;
  }
  if (sight.opening == kNever) {
    return history_.Before(change.acknowledged, sight.call);
  }
  const Opening& reader = files_.openings[sight.opening];
  if (reader.host == files_.openings[change.opening].host) {
    return history_.Before(change.call, sight.call);
  }
  const bool uncached =
      (reader.flags & O_DIRECT) != 0 && history_.calls[sight.call].step.op == Op::kRead;
  return history_.Before(change.acknowledged, uncached ? sight.call : reader.opened);
}

Allowed Content::At(const Sight& sight, uint64_t offset, bool strict) const {
  // Each value, with the call that a change must follow to replace it.
  using Candidates = std::set<std::pair<int, size_t>>;
  Candidates now = {{kBeyondEnd, kNever}};
  Allowed allowed;
  strict = strict && files_.files[sight.file].PromiseAt(history_, sight.call) == Promise::kAll;
  const std::vector<Change>& changes = files_.files[sight.file].changes;
  for (const Change& change : changes) {
    const bool covers = change.from <= offset && offset < change.to;
    if ((!covers && offset >= change.least_size) || change.call == sight.call ||
        history_.Before(sight.call, change.call)) {
      continue;
    }
    const bool sure = strict && MustShow(change, sight);
    Candidates next;
    bool applies = false;
    for (const auto& [value, since] : now) {
      const bool absent = value == kBeyondEnd;
      // A hole leaves the size alone, and growth the data.
      const bool affected =
          absent ? offset < change.least_size || change.value == kBeyondEnd : covers;
      const bool replaced =
          affected && sure && (since == kNever || history_.Before(since, change.call));
      if (!replaced) {
        next.emplace(value, since);
      }
      if (absent && offset < change.least_size && !(covers && replaced)) {
        next.emplace(kZero, since);
      }
      applies |= affected;
      allowed.last = replaced ? &change : allowed.last;
    }
    for (const int value : covers&& applies ? ValuesOf(change, offset) : std::set<int>()) {
      next.emplace(value, change.call);
    }
    // Whoever sees the old size with the new content, or two changes in the other order.
    const bool clears = change.value < 0 && change.source == kNever;
    if (covers && clears &&
        ((!sure && change.value == kBeyondEnd) ||
         std::ranges::any_of(changes, [&](const Change& other) {
           return history_.Overlap(other.call, change.call);
         }))) {
      next.emplace(kZero, change.call);
    }
    now = std::move(next);
  }
  for (const auto& [value, since] : now) {
    allowed.values.insert(value);
  }
  return allowed;
}

}  // namespace fraglab::program

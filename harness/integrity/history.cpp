#include "integrity/history.h"

#include <algorithm>
#include <utility>

#include "util/error.h"

namespace fraglab {

void History::Log::Settle(Fate fate) {
  if (!settled.empty() && settled.back().fate == fate) {
    settled.back().end = steps;
  } else if (steps > (settled.empty() ? 0 : settled.back().end)) {
    settled.push_back({steps, fate});
  }
}

Fate History::Log::FateOf(uint64_t step) const {
  const auto run = std::ranges::upper_bound(settled, step, {}, &Run::end);
  return run == settled.end() ? Fate::kUnsynced : run->fate;
}

History::Log& History::LogOf(uint64_t writer) {
  if (writer >= current_.size()) {
    throw BadInput(passes_ == 0 ? "no pass has begun" : "the plan has no such writer");
  }
  return current_[writer];
}

void History::BeginPass(uint64_t generation) {
  if (generation != passes_ || generation >= plan_.generations) {
    throw BadInput("this pass is out of turn");
  }
  ++passes_;
  previous_ = std::exchange(current_, std::vector<Log>(plan_.writers));
}

void History::Wrote(uint64_t writer, uint64_t step, bool ok) {
  Log& log = LogOf(writer);
  if (step != log.steps++) {
    throw BadInput("this step is out of turn, so lines are missing or doubled");
  }
  if (!ok) {
    failed_ = true;
    log.Settle(Fate::kReported);
  }
}

void History::Synced(uint64_t writer, bool ok) {
  failed_ |= !ok;
  LogOf(writer).Settle(ok ? Fate::kSilent : Fate::kReported);
}

Expected History::At(uint64_t offset) const {
  const uint64_t index = offset / plan_.chunk;
  Expected expected{.end = std::min((index + 1) * plan_.chunk, plan_.file.size),
                    .generation = plan_.generations - 1};
  if (passes_ > 0) {
    const uint64_t position = plan_.PositionOf(index);
    const uint64_t writer = position % plan_.writers;
    const uint64_t step = position / plan_.writers;
    const bool now = step < current_[writer].steps;
    const bool stopped = ended_ && failed_;
    expected.reached = now || (passes_ > 1 && !plan_.truncate);
    if (expected.reached) {
      const uint64_t recorded = passes_ - (now ? 1 : 2);
      if (stopped || recorded == expected.generation) {
        expected.generation = recorded;
        expected.fate = (now ? current_ : previous_)[writer].FateOf(step);
      }
    } else if (stopped) {
      expected.content = Expected::Content::kZeros;
    }
  } else if (!plan_.holes) {
    expected.end = plan_.file.size;
  }
  if (plan_.IsHole(index, expected.generation)) {
    expected.content = Expected::Content::kZeros;
  }
  return expected;
}

}  // namespace fraglab

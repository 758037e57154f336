// What each byte of a file should be, given how far its writers got and what they were told.
#pragma once

#include <vector>

#include "integrity/damage.h"
#include "integrity/plan.h"

namespace fraglab {

struct Expected {
  enum class Content { kData, kZeros };

  uint64_t end = 0;  // of the bytes for which this holds
  Content content = Content::kData;
  uint64_t generation = 0;
  bool reached = true;  // or else the journal records no write here
  Fate fate = Fate::kUnknown;
};

class History {
 public:
  // Until a pass begins, the plan is taken to have been carried out in full.
  explicit History(const WritePlan& plan) : plan_(plan) {}

  // The journal's events, in order. Each throws BadInput if it cannot follow the earlier ones.
  void BeginPass(uint64_t generation);
  void Wrote(uint64_t writer, uint64_t step, bool ok);
  void Synced(uint64_t writer, bool ok);
  void End() { ended_ = true; }

  const WritePlan& plan() const { return plan_; }
  // Whether there is a journal, and it stops before its last line.
  bool cut_short() const { return passes_ > 0 && !ended_; }
  // `offset` is below the plan's size. A journal that was cut short cannot be told from that of a
  // writer who died, so it excuses nothing: the finished file is expected. Nor does one that ends
  // early for no reason.
  Expected At(uint64_t offset) const;

 private:
  // One writer's pass. An error concerns all that it has written since its last sync.
  struct Log {
    struct Run {
      uint64_t end;
      Fate fate;
    };

    uint64_t steps = 0;
    std::vector<Run> settled;  // the steps after these are unsynced

    void Settle(Fate fate);
    Fate FateOf(uint64_t step) const;
  };

  Log& LogOf(uint64_t writer);

  WritePlan plan_;
  uint64_t passes_ = 0;
  bool ended_ = false;
  bool failed_ = false;  // a writer stops early only after a call has
  std::vector<Log> current_;
  std::vector<Log> previous_;
};

}  // namespace fraglab

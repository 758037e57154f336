// What to start next, given the results so far.
#pragma once

#include <deque>

#include "campaign/work.h"

namespace fraglab {

// A round of one case on one variant, or else a suite.
struct Task {
  const CaseOnVariant* trial = nullptr;
  uint64_t round = 0;
  uint64_t number = 0;  // its place in the run, whichever shard has it and whenever it starts
  const SuiteOnVariant* suite = nullptr;
};

// Goes round by round. It refers to `work`, and is for one thread at a time.
class Agenda {
 public:
  // A budget would starve suites that came last, so with one they follow the first round.
  Agenda(const Work& work, const Night& night, bool budgeted);

  // Nothing if no task can start now. One may once another has finished.
  std::optional<Task> Next(const Run& results);
  void Finished(const Task& task);
  // As of the last Next. Never so for a shard that lacks some.
  bool TrialsOver() const;

 private:
  // The variants of one case, which get their rounds together.
  struct Comparison {
    size_t first = 0;
    size_t count = 0;
    uint64_t rounds = 0;      // planned so far
    uint64_t unfinished = 0;  // tasks of those
    bool closed = false;
  };

  void AddRound(Comparison& comparison, const Run& results);
  Task TaskOf(size_t index, uint64_t round) const;
  bool IsOurs(uint64_t place) const { return place % night_.shards == night_.shard - 1; }

  const Work& work_;
  Night night_;
  std::vector<Comparison> comparisons_;
  std::vector<size_t> comparison_of_;  // by case and variant
  std::deque<Task> added_;
  uint64_t next_ = 0;  // among the rounds that are sure to run
  uint64_t end_ = 0;
  uint64_t suites_after_ = 0;
  size_t next_suite_ = 0;
};

}  // namespace fraglab

// A run's folder. Each trial has a file of its own, which is what counts; run.json repeats them,
// in a night most of them abridged, so that neither it nor this process grows much with their
// number.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "result/run.h"
#include "util/clock.h"
#include "util/files.h"

namespace fraglab {

// run.json with all trials that the folder holds, in order and in a night abridged.
Run LoadLedger(const fs::path& dir);

// Puts trials in their order, whichever ended first.
void SortTrials(std::vector<Trial>& trials);

// kDecided: the plan needed no more than has run.
enum class Ending { kComplete, kDecided, kBudgetSpent, kCutShort };

// Any thread may use it.
class Ledger {
 public:
  // Writes run.json at once.
  Ledger(Run run, fs::path dir);

  template <typename Look>
  auto Read(const Look& look) {
    const std::scoped_lock lock(mutex_);
    return look(std::as_const(run_));
  }
  // That case now answers for this round too.
  void PlanRound(const std::string& scenario, const std::string& case_name, uint64_t round);
  const fs::path& dir() const { return dir_; }
  bool HasSuite(uint64_t job);
  // If that trial has run.
  std::optional<Trial> Find(const std::string& id);
  // It is on disk when this returns.
  void Add(Trial trial);
  void Add(const Suite& suite);
  // Judges the run, with the first trial of each kind in full, and writes run.json.
  const Run& Close(Ending ending, size_t planned_suites = 0);

 private:
  void Save();

  std::mutex mutex_;
  Run run_;
  fs::path dir_;
  double earlier_seconds_;
  Stopwatch clock_;
};

}  // namespace fraglab

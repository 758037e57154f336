// A night's folder. Each trial has a file of its own, which is what counts; run.json repeats them,
// most abridged, so that neither it nor this process grows much with their number.
#pragma once

#include <mutex>
#include <optional>

#include "result/run.h"
#include "util/clock.h"
#include "util/files.h"

namespace fraglab {

// A night's run.json with all trials that the folder holds, abridged and in order.
Run LoadNight(const fs::path& dir);

// Puts trials in their order, whichever ended first.
void SortTrials(std::vector<Trial>& trials);

// Any thread may use it.
class Ledger {
 public:
  // Writes run.json at once.
  Ledger(Run run, fs::path dir);

  // If that trial has run.
  std::optional<Outcome> Find(const std::string& id);
  // It is on disk when this returns.
  void Add(const Trial& trial);
  // Judges the night, with the first trial of each kind in full, and writes run.json.
  const Run& Close(bool complete, bool budget_spent);

 private:
  void Save();

  std::mutex mutex_;
  Run run_;
  fs::path dir_;
  double earlier_seconds_;
  Stopwatch clock_;
};

}  // namespace fraglab

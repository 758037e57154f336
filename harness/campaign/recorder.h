// Keeps the run.json of `fraglab run` up to date, so that what has finished survives the process.
#pragma once

#include <mutex>
#include <set>

#include "result/run.h"
#include "util/clock.h"
#include "util/files.h"

namespace fraglab {

// Any thread may use it.
class Recorder {
 public:
  // Writes run.json at once.
  Recorder(Run run, fs::path dir);

  // Results keep the order of their jobs, whichever ends first.
  void Add(size_t job, const Suite& suite);
  void Add(const Trial& trial);
  const Run& Close(bool complete);

  uint64_t seed() const { return run_.seed; }
  const fs::path& dir() const { return dir_; }

 private:
  void Save();

  std::mutex mutex_;
  std::set<size_t> suite_jobs_;
  Stopwatch clock_;
  Run run_;
  fs::path dir_;
};

}  // namespace fraglab

#include "campaign/recorder.h"

#include "campaign/ledger.h"
#include "report/folder.h"
#include "verdict/verdict.h"

namespace fraglab {

Recorder::Recorder(Run run, fs::path dir) : run_(std::move(run)), dir_(std::move(dir)) {
  Save();
}

void Recorder::Add(size_t job, const Suite& suite) {
  const std::scoped_lock lock(mutex_);
  const auto place = suite_jobs_.insert(job).first;
  run_.suites.insert(run_.suites.begin() + std::distance(suite_jobs_.begin(), place), suite);
  Save();
}

void Recorder::Add(const Trial& trial) {
  const std::scoped_lock lock(mutex_);
  run_.trials.push_back(trial);
  SortTrials(run_.trials);
  Save();
}

const Run& Recorder::Close(bool complete) {
  const std::scoped_lock lock(mutex_);
  run_.complete = complete;
  Save();
  return run_;
}

void Recorder::Save() {
  run_.seconds = clock_.Elapsed().count();
  Judge(run_);
  WriteRunJson(run_, dir_);
}

}  // namespace fraglab

// The one engine: it builds a plan's kernels, and runs the plan into a run folder.
#pragma once

#include "campaign/work.h"
#include "kernel/cache.h"

namespace fraglab {

// How, and where to, whatever the plan.
struct Session {
  std::optional<unsigned> jobs;
  std::optional<uint64_t> seed;
  fs::path out;
  fs::path results = "results";  // for a new folder, if there is no `out`
  std::string shard = "1/1";
  bool resume = false;
  bool json = false;
  std::string program;
  std::string command_line;
};

class Campaign {
 public:
  // Is given the judged run, also after Ctrl-C, when its reports are written.
  using Conclusion = std::function<ExitCode(const Run&, const fs::path& dir)>;

  // Throws for a bad shard or `out`, so that nobody waits for a build to hear it.
  Campaign(Plan plan, Session session);

  void Build();
  // After Build.
  ExitCode Execute(const Conclusion& conclude);
  // In the place of Execute, if Build failed: a run folder that says why.
  void RecordFalseStart(const std::string& reason) const;

  const Run& description() const { return run_; }

 private:
  void TakeOver(const fs::path& dir);

  Stopwatch clock_;
  Plan plan_;
  Session session_;
  Run run_;
  std::optional<CacheLock> cache_;
  Work work_;
};

}  // namespace fraglab

// What is to run. `run`, `nightly`, `hunt` and `bisect` each only make one of these.
#pragma once

#include <functional>

#include "guest/machines.h"
#include "scenario/suites.h"
#include "spec/scenario.h"

namespace fraglab {

// A round has one trial, or MTU search, of a case on each variant.
struct Rounds {
  uint64_t least = 5;
  // Up to so many, rounds are added while a fix could be chance. 0: none is added.
  uint64_t most = 30;

  // For a count that the user gave, or 0 for none.
  static Rounds Asked(uint64_t count) { return count == 0 ? Rounds() : Rounds{count, 0}; }
};

struct KernelUnderTest {
  KernelRequest request;  // with no variants, the scenarios choose them
  std::string label;      // names it, in a run that may have several
};

// A scenario with its settings, on one kernel source.
struct Experiment {
  Scenario scenario;
  std::vector<std::string> overrides;  // that it was loaded with
  size_t kernel = 0;                   // of the plan's
  Rounds rounds;
};

struct Plan {
  std::string name;  // of its file; empty for a command line
  std::vector<KernelUnderTest> kernels;
  std::vector<Experiment> experiments;  // kernel by kernel
  std::vector<SuiteSpec> suites;        // for each kernel
  VmOptions vm;
  bool fresh = true;  // every guest boots, and none is restored from a snapshot
  std::optional<Seconds> budget;
  bool budget_covers_builds = true;
  int keep = 0;                                // nights; 0 is all
  std::map<std::string, std::string> skipped;  // combination -> reason
  // If it holds of the results so far, nothing more is started.
  std::function<bool(const Run&)> decided;

  // Fits the scenario to the last kernel: its times to a debug kernel, and its expectations to the
  // variants.
  void Add(Scenario scenario, const std::vector<std::string>& overrides, Rounds rounds);
  // The variants on which a case runs.
  std::vector<std::string> VariantsOf(const Experiment& experiment, const Scenario& part) const;
  // Those that run the suites, and all scenarios without cases.
  std::vector<std::string> MainVariants(size_t kernel) const;
  // With all the variants, series and tests that the plan needs of that kernel.
  KernelRequest Request(size_t kernel) const;
  MachineOptions Machines(size_t kernel) const;
  // A hash of all that decides which trials there are, but for the kernels' content.
  std::string Fingerprint() const;
};

}  // namespace fraglab

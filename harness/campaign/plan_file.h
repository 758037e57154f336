// A plan file: the matrix of a nightly run.
#pragma once

#include "campaign/plan.h"

namespace fraglab {

// What a command line adds to the file, or puts in the place of its keys.
struct PlanChanges {
  KernelRequest kernels;  // its series, baseline and config fragments
  std::vector<std::string> overrides;
};

// The plans in qemu/plans, sorted.
std::vector<std::string> PlanNames();
// Whether this names one of those, or a file that has a plan's keys and not a scenario's.
bool IsPlan(const std::string& name_or_path);
// Throws BadInput.
Plan LoadPlan(const std::string& name_or_path, const PlanChanges& changes = {});

}  // namespace fraglab

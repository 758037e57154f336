// A plan file: the matrix of a nightly run.
#pragma once

#include <optional>

#include "campaign/slots.h"
#include "util/clock.h"

namespace fraglab {

struct Plan {
  std::string name;
  int rounds = 5;
  std::optional<Seconds> budget;
  int keep = 0;                                // nights; 0 is all
  std::vector<Subject> subjects;               // kernel by kernel
  std::map<std::string, std::string> skipped;  // combination -> reason

  // A hash of all that decides which trials there are, but for the kernels' content.
  std::string Fingerprint() const;
};

// By path, or by the name of one in qemu/plans. Throws BadInput.
Plan LoadPlan(const std::string& name_or_path);

}  // namespace fraglab

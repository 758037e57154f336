// The line with which one of the kernel's reports begins.
#pragma once

#include "doctor/log_facts.h"

namespace fraglab::doctor {

struct Header {
  // The first four are as the rules for traces name them.
  enum Kind : uint8_t { kHung, kWarning, kOops, kLockup, kAllocation, kOther };

  Kind kind = kOther;
  AllocationFailure failure;  // any kind may have its comm, and the OOM killer's has an order
  std::string line;
};

// Each header has one of these, but for its spaces.
std::vector<std::string> PhrasesOfHeaders();
std::optional<Header> HeaderOf(const Message& message);

}  // namespace fraglab::doctor

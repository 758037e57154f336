#pragma once

#include <span>

#include "doctor/checks.h"
#include "util/error.h"

namespace fraglab::doctor {

struct Unchecked {
  std::string subject;
  std::string reason;
};

struct Diagnosis {
  Findings findings;  // the gravest first
  std::vector<UnknownLine> unknown;
  std::vector<Unchecked> unchecked;
};

Diagnosis Diagnose(const Host& host);

std::string_view Name(Severity severity);
// A finding for an error or a warning; else inconclusive if some input was not read.
ExitCode ExitCodeOf(const Host& host, const Diagnosis& diagnosis);
// Of several hosts, each item says whose it is.
std::string ToJson(std::span<const Host> hosts);
// The titles of what keeps a link from coming up, for an error message. Empty if none is found.
std::string LinkTrouble(const Host& host);

}  // namespace fraglab::doctor

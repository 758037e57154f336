// A check is a function in a table. It runs only if the host's input has what it needs.
#pragma once

#include "doctor/exposure.h"

namespace fraglab::doctor {

enum class Severity { kError, kWarning, kInfo };

struct Finding {
  std::string id;
  Severity severity = Severity::kWarning;
  std::string title;
  std::string evidence;
  std::string advice;
  std::string command;  // that remedies it, or else shows more
};

using Findings = std::vector<Finding>;

struct Check {
  const char* subject;
  std::vector<Topic> needs;
  void (*run)(const Host& host, Findings& found);
};

std::vector<Check> ExposureChecks();
std::vector<Check> LogChecks();
std::vector<Check> FabricChecks();
std::vector<Check> NfsChecks();
std::vector<Check> NetworkChecks();

// Commands that load the host's adapter drivers in the order of modules.dep, and ib_ipoib last.
std::string LoadCommand(const Host& host);

}  // namespace fraglab::doctor

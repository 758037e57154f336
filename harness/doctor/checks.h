// A check is a function in a table. It runs only if the host's input has what it needs.
#pragma once

#include "doctor/exposure.h"

namespace fraglab::doctor {

struct Finding {
  std::string id;
  Severity severity = Severity::kWarning;
  std::string title;
  std::string evidence;
  std::string advice;
  std::string command;             // that remedies it, or else shows more
  std::vector<std::string> hosts;  // of a log that names several
};

using Findings = std::vector<Finding>;

struct Check {
  const char* subject;
  std::vector<Topic> needs;
  void (*run)(const Host& host, Findings& found);
};

std::vector<Check> ExposureChecks();
std::vector<Check> MemoryChecks();
std::vector<Check> LogChecks();
std::vector<Check> FabricChecks();
std::vector<Check> NfsChecks();
std::vector<Check> NetworkChecks();

// A kind of line about NFS, RPC or InfiniBand that no rule knows.
struct UnknownLine {
  std::string first;
  uint64_t count = 0;
  std::vector<std::string> hosts;
};

// Those that sound like trouble first, and then the most frequent.
std::vector<UnknownLine> UnknownLines(const LogFacts& log);

// Commands that load the host's adapter drivers in the order of modules.dep, and ib_ipoib last.
std::string LoadCommand(const Host& host);

}  // namespace fraglab::doctor

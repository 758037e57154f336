// What the measurements share.
#pragma once

#include <functional>

#include "guest/qemu.h"
#include "util/process.h"

namespace fraglab {

struct Cost {
  int status = 0;
  double seconds = 0;
  uint64_t memory = 0;  // the most that it had resident, without its children
};

// With its output dropped.
Cost CostOf(const Command& command);
// Throws, quoting its stderr, unless it exits with `status`.
Cost CostOf(Command command, int status);
// fraglab with these arguments. It leaves its results in `folder`.
Command Fraglab(const fs::path& folder, std::vector<std::string> arguments);

double SecondsOf(const std::function<void()>& work);
// To read `file`, with O_DIRECT or through the page cache, and drop it.
double SecondsOfDd(const std::string& file, bool direct);
double Median(std::vector<double> values);
// "1.02 (0.98 to 1.10)"
std::string MedianAndRange(const std::vector<double>& values);

// Of the default source, built if need be.
Machine MachineOf(const std::string& variant);

}  // namespace fraglab

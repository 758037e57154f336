// Crashes and warnings in a kernel's console log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fraglab {

struct KernelReport {
  std::string title;       // the line that names the report, without its timestamp
  std::string text;        // the report, cut to at most 16 KiB
  bool hung_task = false;  // evidence of a stall, not of a crash
};

// The reports of kernel bugs, of the OOM killer and of hung tasks, in order: the first 16 hung
// tasks and the first 16 others. A failed KUnit case and a "page allocation failure" are not
// reports.
std::vector<KernelReport> FindKernelReports(std::string_view console);

// The kind of report and the code at fault, without what differs between boots and builds.
std::string Signature(const KernelReport& report);

}  // namespace fraglab

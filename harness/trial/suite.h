#pragma once

#include "guest/snapshot.h"
#include "result/run.h"
#include "scenario/suites.h"

namespace fraglab {

// Runs a KUnit or kselftest suite in a guest of its own, with its console log under
// `run_dir`. It throws as RunTrial does. The suites of a variant may share one `booted`.
Suite RunSuite(const SuiteSpec& spec, const std::string& variant, const Machine& machine,
               const fs::path& run_dir, Snapshot* booted = nullptr);

}  // namespace fraglab

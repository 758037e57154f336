#pragma once

#include "guest/qemu.h"
#include "result/run.h"
#include "scenario/suites.h"

namespace fraglab {

// Runs a KUnit or kselftest suite in a guest of its own, with its console log under
// `run_dir`. It throws as RunTrial does.
Suite RunSuite(const SuiteSpec& spec, const std::string& variant, const Machine& machine,
               const fs::path& run_dir, bool snapshot);

}  // namespace fraglab

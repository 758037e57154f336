#pragma once

#include "evidence/ktap.h"
#include "guest/qemu.h"
#include "result/run.h"
#include "scenario/suites.h"

namespace fraglab {

CaseStatus StatusOf(const KtapCase& test);

// Runs a KUnit or kselftest suite in a guest of its own. Of `suite`, the identity and the console's
// path under `run_dir` are filled in. It throws as RunTrial does.
Suite RunSuite(Suite suite, const SuiteSpec& spec, const VariantResult& variant,
               const Machine& machine, const fs::path& run_dir, bool snapshot);

}  // namespace fraglab

#pragma once

#include "guest/qemu.h"
#include "spec/scenario.h"

namespace fraglab {

// Runs the trial whose id, variant and seed are given, in guests of its own, with
// their console logs and its events under `run_dir`. What goes wrong in the harness becomes the
// outcome; only an interruption and an unwritable `run_dir` throw. `snapshot` is as in
// TestbedOptions.
Trial RunTrial(Trial trial, const Scenario& scenario, const Machine& machine,
               const fs::path& run_dir, bool snapshot = false);

}  // namespace fraglab

#pragma once

#include "guest/qemu.h"
#include "scenario/scenario.h"

namespace fraglab {

// Runs the trial whose id, variant and seed are given, in guests of its own, with
// their console logs under `run_dir`. What goes wrong in the rig becomes the
// outcome; only an interruption and an unwritable `run_dir` throw. `snapshot` is as in RigOptions.
Trial RunTrial(Trial trial, const Scenario& scenario, const Machine& machine,
               const fs::path& run_dir, bool snapshot = false);

}  // namespace fraglab

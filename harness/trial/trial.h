#pragma once

#include "trial/rig.h"

namespace fraglab {

// Runs the trial whose id, variant and seed are given, in guests of its own, with
// their console logs under `run_dir`. What goes wrong in the rig becomes the
// outcome; only an interruption and an unwritable `run_dir` throw.
Trial RunTrial(Trial trial, const Scenario& scenario, const Machine& machine,
               const fs::path& run_dir, SavedRig* saved = nullptr);

}  // namespace fraglab

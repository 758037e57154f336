#pragma once

#include "campaign/slots.h"

namespace fraglab {

// As RunTrial, but a trial that the rig spoiled gets one more try, and keeps the record and the
// consoles of the first. Throws if the disk is full, as a console may then lack its oops.
Trial RunTrialWithRetry(Trial plan, const Scenario& scenario, const Machine& machine,
                        const fs::path& run_dir);

// One line of progress.
void SayOutcome(const Trial& trial);

// How many trials the cores and the free memory can take at once, were there `spare` more cores.
unsigned TrialsAtOnce(std::span<const Subject> subjects, bool debug, unsigned spare = 0);

}  // namespace fraglab

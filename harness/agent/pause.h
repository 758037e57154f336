// A workload stops at a given offset until the host has applied the pressure, so that where the
// pressure starts does not depend on anybody's speed.
#pragma once

#include "agent/job.h"
#include "util/files.h"

namespace fraglab {

// Returns when the host resumes the workload.
void Pause();
// Makes a FIFO. A program that reads it is paused, and sees its end when it may go on.
void PauseAtGate(const fs::path& gate);
// In seconds.
double SinceResume();

nlohmann::json AwaitPause(const Job& job);
nlohmann::json Resume(const Job& job);

}  // namespace fraglab

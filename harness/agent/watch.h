// Jobs that send what a guest's files show, until they are cancelled.
#pragma once

#include "agent/job.h"

namespace fraglab {

// {"time"}: seconds on the clock of the samples and the trace.
nlohmann::json ReadClock(const Job& job);
// {"paths"}: an event {"time", "texts"} five times a second, and one at the end.
nlohmann::json SampleFiles(const Job& job);
// {"path"}: streams it, in time that nobody else wants, and at the end all that is left.
nlohmann::json FollowFile(const Job& job);

// Streams what can be read now.
void StreamAvailable(int fd, const Job& job);

}  // namespace fraglab

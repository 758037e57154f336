// The requests that move and check a trial's data.
#pragma once

#include "agent/job.h"

namespace fraglab {

// Both stop at the offset "pause_at", if there is one, until the host resumes them. They
// stream a journal's line for each call that returns.
nlohmann::json WriteWorkload(const Job& job);
// Copies "path" to "copy", up to the first error.
nlohmann::json ReadWorkload(const Job& job);
// Runs "argv", and streams its output. If it "pauses", that is first or, given a "gate", when the
// program opens that.
nlohmann::json ProgramWorkload(const Job& job);
// The damage in a file whose data is known only to have no zeros.
nlohmann::json FindZeros(const Job& job);
nlohmann::json Verify(const Job& job);

}  // namespace fraglab

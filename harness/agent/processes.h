// The processes that make a program's calls. They are no threads of the agent, as a page fault
// that waits for the server would hold up all that share its memory.
#pragma once

#include "agent/job.h"

namespace fraglab {

// {"count"}: starts so many, which never end.
nlohmann::json StartProcesses(const Job& job);

// {"process", "directory", "calls": [[LINE, SEED]]}: an event for each call as it returns.
nlohmann::json MakeCalls(const Job& job);

}  // namespace fraglab

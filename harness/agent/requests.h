#pragma once

#include "agent/job.h"

namespace fraglab {

// The request's "op" says what to do. One that fails gives {"error": MESSAGE}.
nlohmann::json HandleJob(const Job& job);

}  // namespace fraglab

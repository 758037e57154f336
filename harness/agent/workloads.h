// The requests that move and check a trial's data.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace fraglab {

// Both stop at the offset "pause_at", if there is one, until the host resumes them.
nlohmann::json WriteWorkload(const nlohmann::json& request);
// Copies "path" to "copy", up to the first error.
nlohmann::json ReadWorkload(const nlohmann::json& request);
// Runs "argv". It pauses first or, given a "gate", when the program opens that.
nlohmann::json ProgramWorkload(const nlohmann::json& request);
// The damage in a file whose data is known only to have no zeros.
nlohmann::json FindZeros(const nlohmann::json& request);
nlohmann::json Verify(const nlohmann::json& request);

}  // namespace fraglab

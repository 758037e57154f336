// QMP, the protocol by which programs control QEMU. The text of its monitor is no stable interface.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "util/files.h"

namespace fraglab {

// One command, on a connection of its own. Returns the whole reply, with "return" or "error", or
// nothing if QEMU does not answer.
std::optional<nlohmann::json> AskQemu(const fs::path& socket, const std::string& command,
                                      const nlohmann::json& arguments = nlohmann::json::object());

}  // namespace fraglab

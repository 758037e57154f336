// Commands that change one option of one mount or export, and nothing else.
#pragma once

#include <functional>

#include "doctor/host.h"

namespace fraglab::doctor {

// Given an option as it was written, returns what is to stand in its place, which may be nothing.
using OptionChange = std::function<std::string(const std::string& option)>;

// For options that a remount cannot change.
std::string MountAgain(const Share& mount, const OptionChange& change);
std::string RemoveIntrFromFstab(const Share& mount);
std::string ExportSync(const Share& share);

}  // namespace fraglab::doctor

// Where the harness finds its own files.
#pragma once

#include "util/files.h"

namespace fraglab {

// Empty if it is not set.
std::string Environment(const char* name);

// The folder that holds patches/, qemu/, module/, kunit/ and selftests/. A link beside the running
// program leads to it: to the checkout, or to share/fraglab once installed.
fs::path DataDir();
// $XDG_CACHE_HOME/fraglab, created if need be, for its owner alone.
fs::path CacheDir();
// The guest agent, which is beside the running program.
fs::path AgentPath();

}  // namespace fraglab

// The host's build tools, run in an environment that does not depend on the caller's.
#pragma once

#include <string>
#include <vector>

#include "util/process.h"

namespace fraglab {

// `argv` with its program resolved, /usr/sbin and /sbin included, and with nothing
// inherited that could steer a build: no MAKEFLAGS, ARCH, KCFLAGS or GIT_DIR.
Command Tool(std::vector<std::string> argv, const fs::path& cwd = {});

// Throws a HarnessError that names every missing tool.
void RequireTools();
// For the end of such a message.
std::string SetupAdvice();

// The versions of the compiler and the linker.
std::string ToolchainVersion();

}  // namespace fraglab

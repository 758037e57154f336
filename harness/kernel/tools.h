// The host's build tools, run in an environment that does not depend on the caller's.
#pragma once

#include <string>
#include <vector>

#include "util/process.h"

namespace fraglab {

// `argv` with its program resolved, /usr/sbin and /sbin included, and with nothing
// inherited that could steer a build: no MAKEFLAGS, ARCH, KCFLAGS or GIT_DIR.
Command Tool(std::vector<std::string> argv, const fs::path& cwd = {});

// Throws a HarnessError that names all that the host lacks to build and boot kernels.
void RequireTools();

// Runs one of scripts/ that prints a path in the cache, and passes on its progress.
fs::path FetchWith(const std::vector<std::string>& argv);
// A folder in which these packages of the guests' Debian suite are unpacked.
fs::path DebianPackages(const fs::path& data_dir, const std::vector<std::string>& names);

}  // namespace fraglab

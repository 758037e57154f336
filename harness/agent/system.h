// The duties of init.
#pragma once

#include <string>

namespace fraglab {

// Mounts the kernel's own file systems and sets the environment.
void StartSystem();
// For the main thread, to which the kernel gives orphans. It leaves other threads' children alone.
[[noreturn]] void ReapOrphans();
// Creates `target` if need be.
void Mount(const std::string& type, const std::string& source, const std::string& target,
           const std::string& options = "");
// Returns when the user leaves the shell.
void RunConsoleShell();

}  // namespace fraglab

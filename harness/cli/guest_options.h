// The options of the commands that boot guests.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/options.h"

namespace fraglab {

void AddRunOptions(CLI::App& command, RunOptions& options);
void AddShellOptions(CLI::App& command, ShellOptions& options);
void AddNightlyOptions(CLI::App& command, NightlyOptions& options);
void AddBisectOptions(CLI::App& command, BisectOptions& options);

}  // namespace fraglab

#pragma once

#include "hosttools/program.h"

namespace fraglab {

// The commands that build kernels, boot guests or work on their results. They record `argv`.
void AddLabCommands(Program& program, const std::vector<std::string>& argv);

}  // namespace fraglab

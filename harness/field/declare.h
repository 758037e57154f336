#pragma once

#include "field/program.h"

namespace fraglab {

// write, verify, scan and doctor, with their options.
void AddFieldCommands(Program& program);

}  // namespace fraglab

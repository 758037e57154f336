#pragma once

#include "hosttools/program.h"

namespace fraglab {

// write, verify, scan and doctor, with their options.
void AddHostTools(Program& program);

}  // namespace fraglab

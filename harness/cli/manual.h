#pragma once

#include "hosttools/program.h"

namespace fraglab {

// `fraglab man` prints fraglab.1.roff with the program's commands and options, so that the page
// cannot lag behind --help. It is for the build, and the help leaves it out.
void AddManCommand(Program& program);

}  // namespace fraglab

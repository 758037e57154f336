#pragma once

#include <CLI/CLI.hpp>

namespace fraglab {

// fraglab.1.roff with the commands and options of `app`, so that it cannot lag behind --help.
std::string ManPage(const CLI::App& app);

}  // namespace fraglab

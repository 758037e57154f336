#pragma once

#include <string_view>

namespace fraglab {

// Gives the bytes to each parser that this project wrote. Refusing them with an Error is fine.
void ParseAnything(std::string_view bytes);

}  // namespace fraglab

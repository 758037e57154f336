// Text from guests and users may hold any bytes. Reports pass it through these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fraglab {

// Printable, with each run of white space as one space.
std::string OneLine(std::string_view text);
// The first line that is not blank.
std::string FirstLine(std::string_view text);
// Printable lines of at most `width` bytes, except that no word is broken.
std::vector<std::string> Wrap(std::string_view text, size_t width);

}  // namespace fraglab

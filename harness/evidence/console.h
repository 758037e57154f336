// Crashes and warnings in a kernel's console log.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fraglab {

struct Oops {
  std::string title;  // the report's first line, without its timestamp
  std::string text;   // the report, cut to at most 16 KiB
};

// The first report of a kernel bug or of the OOM killer. A failed KUnit case and a
// "page allocation failure" are neither.
std::optional<Oops> FindOops(std::string_view console);

// The kind of report and the function at fault, without what differs between boots and builds.
std::string Signature(const Oops& oops);

}  // namespace fraglab

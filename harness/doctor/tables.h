// Tables from /proc, /etc and commands. Each is known by its content, so several may share a text.
#pragma once

#include "doctor/host.h"

namespace fraglab::doctor {

struct Line {
  std::string text;
  std::vector<std::string> words;  // never empty
};

using Text = std::vector<Line>;

// Cleaned as CleanLine does, with a backslash's continuation joined and blank lines left out.
Text SplitText(std::string_view bytes);

// Each adds what it knows to `host`, and returns whether there was any.
bool ReadNfsTables(const Text& text, Host& host);
bool ReadSystemTables(const Text& text, Host& host);
bool ReadFabricTables(const Text& text, Host& host);

// All three.
bool ReadTables(std::string_view bytes, Host& host);

}  // namespace fraglab::doctor

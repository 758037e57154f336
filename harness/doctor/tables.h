// Tables from /proc, /etc and commands. Each is known by its content, so several may share a text.
#pragma once

#include "doctor/host.h"
#include "doctor/lines.h"

namespace fraglab::doctor {

struct Line {
  std::string text;
  std::vector<std::string> words;  // never empty
};

using Text = std::vector<Line>;

// Cuts a stream into passages of bounded size. Lines are cleaned as CleanLine does, with a
// backslash's continuation joined. Blank lines are left out.
class TableSplitter {
 public:
  explicit TableSplitter(std::function<void(const Text&)> sink);

  void Feed(std::string_view bytes) { lines_.Feed(bytes); }
  // For a caller that has cut the lines.
  void TakeLine(std::string_view raw);
  void Finish();
  // Whether some line had to be cut.
  bool overlong() const { return overlong_ || lines_.overlong(); }

 private:
  std::function<void(const Text&)> sink_;
  LineSplitter lines_;
  std::string scratch_;
  std::string joined_;
  Text passage_;
  size_t bytes_ = 0;
  bool overlong_ = false;
};

void ForEachPassage(std::string_view bytes, const std::function<void(const Text&)>& sink);
// Of a line of fstab or exports.
std::string WithoutComment(const std::string& line);

// Each adds what it knows to `host`, and returns whether there was any.
bool ReadNfsTables(const Text& text, Host& host);
bool ReadSystemTables(const Text& text, Host& host);
bool ReadFabricTables(const Text& text, Host& host);

// All three.
bool ReadTables(const Text& text, Host& host);

}  // namespace fraglab::doctor

// Text as people paste it: with mail quoting, colour codes, CRLF and stray bytes.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace fraglab::doctor {

// Of a line in a finding.
constexpr size_t kLongestQuote = 200;

// Without colour codes, bytes that are not printable ASCII, quoting and white space at the end.
// The result may point into `scratch`.
std::string_view CleanLine(std::string_view line, std::string& scratch);

using LineSink = std::function<void(std::string_view)>;

// Cuts a stream at LF, CRLF or CR, and leaves out empty lines.
class LineSplitter {
 public:
  // A longer line comes in pieces.
  static constexpr size_t kLongestLine = 256 << 10;

  explicit LineSplitter(LineSink sink) : sink_(std::move(sink)) {}

  void Feed(std::string_view bytes);
  void Finish() { Feed("\n"); }
  bool overlong() const { return overlong_; }

 private:
  void Take(std::string_view part, bool ends);

  LineSink sink_;
  std::string partial_;
  bool overlong_ = false;
};

// `text` without its spaces, which makes a phrase the same wherever it was wrapped.
std::string Squeezed(std::string_view text);

}  // namespace fraglab::doctor

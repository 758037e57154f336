#include "doctor/lines.h"

#include <algorithm>

#include "doctor/prefix.h"

namespace fraglab::doctor {
namespace {

bool IsPlain(unsigned char c) {
  return c >= ' ' && c < 0x7f;
}

std::string_view WithoutStrays(std::string_view line, std::string& scratch) {
  scratch.clear();
  for (size_t i = 0; i < line.size(); ++i) {
    if (line.substr(i).starts_with("\x1b[")) {
      i = std::min(line.find_first_not_of("0123456789;?", i + 2), line.size());
    } else if (line[i] == '\t' || line.substr(i).starts_with("\xc2\xa0")) {
      scratch += ' ';
    } else if (IsPlain(line[i])) {
      scratch += line[i];
    }
  }
  return scratch;
}

}  // namespace

std::string_view CleanLine(std::string_view line, std::string& scratch) {
  unsigned char strays = 0;
  for (const char c : line) {
    strays |= static_cast<unsigned char>(!IsPlain(c));
  }
  if (strays != 0) {
    line = WithoutStrays(line, scratch);
  }
  while (Unindented(line).starts_with('>')) {
    line = Unindented(line).substr(1);
    line.remove_prefix(line.starts_with(' ') ? 1 : 0);
  }
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

std::string Squeezed(std::string_view text) {
  std::string squeezed(text);
  std::erase(squeezed, ' ');
  return squeezed;
}

void LineSplitter::Feed(std::string_view bytes) {
  size_t lf = bytes.find('\n');
  size_t cr = bytes.find('\r');
  for (size_t at = 0; at < bytes.size();) {
    lf = lf < at ? bytes.find('\n', at) : lf;
    cr = cr < at ? bytes.find('\r', at) : cr;
    const size_t end = std::min({lf, cr, bytes.size()});
    Take(bytes.substr(at, end - at), end < bytes.size());
    at = end + 1;
  }
}

void LineSplitter::Take(std::string_view part, bool ends) {
  while (partial_.size() + part.size() > kLongestLine) {
    const size_t room = kLongestLine - partial_.size();
    sink_(partial_.append(part.substr(0, room)));
    partial_.clear();
    part.remove_prefix(room);
    overlong_ = true;
  }
  if (!ends) {
    partial_.append(part);
  } else if (!partial_.empty()) {
    sink_(partial_.append(part));
    partial_.clear();
  } else if (!part.empty()) {
    sink_(part);
  }
}

}  // namespace fraglab::doctor

#include "doctor/excerpt.h"

namespace fraglab::doctor {

// A line with no prefix would be read as the rest of the one before it.
std::string Excerpt::LineOf(const Message& message) {
  return (message.prefix.empty() ? "<4>" : message.prefix + " ") + message.text + "\n";
}

void Excerpt::AddToReport(const Message& message) {
  if (report_.size() <= kMostBytesOfAKind) {
    report_ += LineOf(message);
  }
}

void Excerpt::KeepReport(size_t kind) {
  Keep(kind, report_ + LineOf({.text = "---[ end of excerpt ]---"}));
}

void Excerpt::Keep(size_t kind, const std::string& lines) {
  if (bytes_.at(kind) + lines.size() > kMostBytesOfAKind) {
    whole_ = false;
    return;
  }
  bytes_.at(kind) += lines.size();
  text_ += lines;
}

}  // namespace fraglab::doctor

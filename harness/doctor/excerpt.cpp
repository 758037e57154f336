#include "doctor/excerpt.h"

#include "util/regex.h"

namespace fraglab::doctor {
namespace {

// A line with no prefix would be read as the rest of the one before it.
std::string LogLine(const std::string& prefix, const std::string& text) {
  return (prefix.empty() ? "<4>" : prefix + " ") + text + "\n";
}

}  // namespace

// Any program may quote a phrase that counts, amid a command line with a password.
void Excerpt::AddEvent(Event kind, const Message& message) {
  static const RE2 speaker(
      R"(^ *\S+ (?:\S*/)?(?:mount(?:\.nfs4?)?|automount|netfs|systemd(?:-networkd)?|NetworkManager)"
      R"(|fraglab)(?:\[\d+\])?: )");
  static const RE2 phrase(
      R"((RNR_RETRY_EXC\w*|RNR retry counter exceeded|mount\.nfs4?: [A-Za-z ]{1,40}))");
  std::string text = message.text.substr(0, message.first_line);
  if (!message.FromAProgram() || PartialMatch(text, speaker) ||
      PartialMatch(message.text.substr(0, message.first_line), phrase, &text)) {
    Keep(kind, LogLine(message.prefix, text));
  }
}

// Reports are the kernel's, but one of its lines may have been taken for the rest of a program's.
void Excerpt::AddToReport(const Message& message) {
  const size_t own = message.FromAProgram() ? std::min(message.first_line, message.text.size()) : 0;
  if (report_.size() <= kMostBytesOfAKind && own < message.text.size()) {
    report_ += LogLine(own > 0 ? "" : message.prefix, message.text.substr(own));
  }
}

void Excerpt::KeepReport(size_t kind) {
  Keep(kind, report_ + LogLine("", "---[ end of excerpt ]---"));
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

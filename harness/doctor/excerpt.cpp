#include "doctor/excerpt.h"

#include "doctor/subsystems.h"
#include "util/regex.h"

namespace fraglab::doctor {
namespace {

constexpr size_t kLongestReport = 32 << 10;

// A line with no stamp would be read as the rest of the one before it.
void AddLine(const Message& message, std::string_view text, std::string& lines) {
  const bool stamped = message.parts.uptime.size + message.parts.clock.size > 0;
  lines.append(message.prefix).append(message.prefix.empty() ? "" : " ");
  lines.append(stamped ? "" : "<4>").append(text).append("\n");
}

}  // namespace

// Any program may quote a phrase that counts, amid a command line with a password.
void Excerpt::AddEvent(const Message& message, size_t size,
                       const std::function<std::string()>& phrase, std::string& lines) {
  static const RE2 speaker(
      R"(^(?:\S*/)?(?:mount|automount|netfs|systemd-networkd|NetworkManager|fraglab)(?:\[\d+\])?: )"
      R"(|^systemd\[\d+\]: (?:Mounting|Failed to mount) |^\d{6} \[\w+\] 0x\w+ ->)");
  static const RE2 naming_users(R"(^\S*(?:gss|idmap))");
  static const RE2 mount(R"((mount\.nfs4?: [A-Za-z ]{1,40}))");
  const std::string_view text = std::string_view(message.text).substr(0, size);
  if ((!message.parts.program && !text.starts_with("audit")) || PartialMatch(text, speaker) ||
      (IsOfADaemon(text) && !PartialMatch(text, naming_users))) {
    AddLine(message, text, lines);
  } else if (std::string part; PartialMatch(text, mount, &part)) {
    AddLine(message, part, lines);
  } else if (const std::string words = phrase(); !words.empty()) {
    AddLine(message, words, lines);
  }
}

// Reports are the kernel's, but one of its lines may have been taken for the rest of a program's.
void Excerpt::AddToReport(const Message& message, std::string& lines) {
  const size_t own = message.parts.program ? message.EndOfLine(0) : 0;
  if (lines.size() <= kLongestReport && own < message.text.size()) {
    AddLine(message, std::string_view(message.text).substr(own), lines);
  }
}

void Excerpt::AddRepeats(const Message& message, uint64_t times, std::string& lines) {
  if (times > 1 && !lines.empty()) {
    AddLine(message, "last message repeated " + std::to_string(times - 1) + " times", lines);
  }
}

void Excerpt::Keep(const std::string& kind, const std::string& lines) {
  if (bytes_[kind] + lines.size() > kMostBytesOfAKind) {
    whole_ = false;
    return;
  }
  bytes_[kind] += lines.size();
  text_ += lines;
}

}  // namespace fraglab::doctor

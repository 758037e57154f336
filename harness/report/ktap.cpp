// The format is the kernel's Documentation/dev-tools/ktap.rst.
#include <fmt/format.h>

#include <algorithm>

#include "report/checks.h"
#include "report/formats.h"
#include "report/legible.h"
#include "util/text.h"

namespace fraglab {
namespace {

bool Bad(const TestCheck& check) {
  return check.status == CheckStatus::kFailure || check.status == CheckStatus::kError;
}

// A '#' would start a directive.
std::string Description(std::string_view name) {
  std::string text = OneLine(name);
  std::ranges::replace(text, '#', '_');
  return text;
}

std::string_view Directive(CheckStatus status) {
  switch (status) {
    case CheckStatus::kExpectedFailure:
      return "XFAIL";
    case CheckStatus::kSkip:
      return "SKIP";
    case CheckStatus::kError:
      return "ERROR";
    default:
      return "";
  }
}

// The name in front keeps a quoted "ok 1" or "1..2" from reading as kselftest's nesting.
std::string Diagnostics(const std::string& name, std::string_view text) {
  std::string out;
  for (const std::string_view line : Lines(text)) {
    out += fmt::format("  # {}: {}\n", name, Printable(line));
  }
  return out;
}

std::string Result(const TestCheck& check, size_t number) {
  const std::string name = Description(check.name);
  const std::string_view directive = Directive(check.status);
  std::string out = directive.empty() ? Diagnostics(name, check.message) : "";
  out += Diagnostics(name, check.log);
  out += fmt::format("  {} {} {}", Bad(check) ? "not ok" : "ok", number, name);
  if (!directive.empty()) {
    out += " # " + OneLine(fmt::format("{} {}", directive, check.message));
  }
  return out + "\n";
}

}  // namespace

std::string ToKtap(const Run& run) {
  const std::vector<CheckGroup> groups = ChecksOf(run);
  std::string out = fmt::format("KTAP version 1\n1..{}\n", groups.size());
  size_t number = 0;
  for (const CheckGroup& group : groups) {
    const std::string name = Description(group.name);
    out += fmt::format("  KTAP version 1\n  # Subtest: {}\n  1..{}\n", name, group.checks.size());
    for (size_t i = 0; i < group.checks.size(); ++i) {
      out += Result(group.checks[i], i + 1);
    }
    const bool skipped = std::ranges::all_of(
        group.checks, [](const TestCheck& check) { return check.status == CheckStatus::kSkip; });
    out += fmt::format("{} {} {}{}\n", std::ranges::any_of(group.checks, Bad) ? "not ok" : "ok",
                       ++number, name, skipped ? " # SKIP" : "");
  }
  return out;
}

}  // namespace fraglab

#include "doctor/headers.h"

#include <algorithm>
#include <charconv>

#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

// What is between `start` and the next of `ends`.
std::string_view Between(std::string_view text, std::string_view start, std::string_view ends) {
  const size_t at = text.find(start);
  text = at == std::string::npos ? "" : text.substr(at + start.size());
  return text.substr(0, text.find_first_of(ends));
}

std::optional<int> Order(std::string_view digits) {
  int order = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), order);
  return error == std::errc() && order >= 0 && order < 64 ? std::optional(order) : std::nullopt;
}

// What stands before the colon that is `colons` colons into the text. Over 15 letters, it includes
// a prefix.
std::string Comm(std::string_view text, size_t colons) {
  size_t end = text.find(':');
  for (size_t i = 0; i < colons; ++i) {
    end = text.find(':', end + 1);
  }
  std::string_view comm = text.substr(0, end);
  for (const std::string_view lead : {"kernel:", "] ", ": ", "[ ", "\"", "="}) {
    if (const size_t at = comm.rfind(lead); at != std::string::npos) {
      comm.remove_prefix(at + lead.size());
    }
  }
  comm = Trim(comm);
  return std::string(comm.size() > 15 ? comm.substr(comm.rfind(' ') + 1, 32) : comm);
}

std::string Flags(const Message& message, std::string_view mode) {
  const size_t digits = std::min(mode.find_first_not_of("0123456789abcdefx"), mode.size());
  if (mode.substr(digits).starts_with('(')) {
    return std::string(mode.substr(digits + 1, kLongestQuote));
  }
  // A mode that runs on into other letters ended with its line, and they are somebody's prose.
  const size_t at = message.text.rfind("0x", message.text.find(mode.substr(0, digits)));
  const size_t own =
      digits < mode.size() && at != std::string::npos ? message.EndOfLine(at + 3) - at : digits;
  return std::string(mode.substr(0, std::min({digits, own, kLongestQuote})));
}

std::optional<Header> OfAnAllocation(const Message& message, std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  // Anything else after the phrase is somebody's prose. Nothing after it is a cut.
  const std::string_view after =
      rest.substr(std::min(rest.size(), sizeof "pageallocationfailure"), 6);
  const bool named = at > 0 && text[at - 1] == ':';
  const bool cut =
      named && std::string_view("order:").starts_with(after) && !text.starts_with("Subject:");
  if (after != "order:" && !cut) {
    return std::nullopt;
  }
  return Header{Header::kAllocation,
                {Order(Between(rest, "order:", ",")),
                 named ? Comm(message.text, std::ranges::count(text.substr(0, at - 1), ':')) : "",
                 Flags(message, Between(rest, "mode:", ",)"))}};
}

}  // namespace

std::vector<std::string> PhrasesOfHeaders() {
  return {"tionfail", "ionstall", "oom-kill", "WARNING:", "formoret", "ftlockup", "rdLOCKUP",
          "tedstall", "tionfaul", "ncedobje", "BUG:unab", "BUG:kern", "BUG:KASA", "nelBUGat"};
}

std::optional<Header> HeaderOf(const Message& message) {
  static const RE2 hung(R"(task *(.{1,32}?):\d+ *blocked *(?:in *I/O *wait *)?for *more)");
  static const RE2 listed(R"(^task:(.{1,32}?) *state:(\w))");
  static const RE2 warning(R"(WARNING:(?:CPU|at|\S+:\d))");
  static const RE2 oops("generalprotectionfault|BUG:(?:unable|kernel|KASAN)|kernelBUGat");
  static const RE2 lockup("softlockup|hardLOCKUP|detectedstall");
  static const RE2 other("pageallocationstall|invokedoom-killer|unreferencedobject|blockedformore");
  const std::string squeezed = Squeezed(message.text);
  if (const size_t at = squeezed.find("pageallocationfailure"); at != std::string::npos) {
    return OfAnAllocation(message, squeezed, at);
  }
  if (squeezed.find("-orderallocationfailed") != std::string::npos) {
    return Header{Header::kAllocation,
                  {Order(Between(squeezed, "__alloc_pages:", "-")), "",
                   std::string(Between(squeezed, "gfp=", "/)").substr(0, kLongestQuote))}};
  }
  Header header{.line = message.text.substr(0, std::min(message.EndOfLine(60), kLongestQuote))};
  if (std::string state; PartialMatch(message.text, hung, &header.failure.comm) ||
                         PartialMatch(message.text, listed, &header.failure.comm, &state)) {
    header.kind = state.empty() || state == "D" ? Header::kHung : Header::kOther;
  } else if (PartialMatch(squeezed, warning)) {
    header.kind = Header::kWarning;
  } else if (PartialMatch(squeezed, oops)) {
    header.kind = Header::kOops;
  } else if (PartialMatch(squeezed, lockup)) {
    header.kind = Header::kLockup;
  } else if (PartialMatch(squeezed, other)) {
    header.failure.order = Order(Between(squeezed, "order=", ","));
  } else {
    return std::nullopt;
  }
  return header;
}

}  // namespace fraglab::doctor

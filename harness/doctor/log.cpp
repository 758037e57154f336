#include "doctor/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

constexpr size_t kNone = std::string_view::npos;
// A dump of registers may stand within a report, and any number of other programs' lines.
constexpr int kMostQuietLines = 20;

// Nearly all lines are of no interest, and one pass over each must show that. These are eight
// letters of each phrase that matters, without its spaces.
class Sieve {
 public:
  Sieve() {
    for (const std::string_view key :
         {"tionfail", "ionstall", "oom-kill", "WARNING:", "blockedf", "ftlockup", "trespond",
          "joinfail", "notready", "mesready", "edcarrie", "nkconnec", "mount.nf", "mounting",
          "ountingN", "ttoNFSse", "ortisdow", "RETRY_EX", "RNRretry", "nuxversi", "edtomoun",
          "tedstall", "tionfaul", "ncedobje", "BUG:unab", "BUG:kern", "BUG:KASA"}) {
      uint64_t window = 0;
      for (const unsigned char c : key) {
        window = window << 8 | c;
      }
      keys_[Slot(window)] = window;
      if (std::exchange(taken_[Slot(window)], true)) {
        throw std::logic_error("two keys of the log's sieve share a slot");
      }
    }
  }

  bool Passes(std::string_view text) const {
    uint64_t window = 1;
    for (const unsigned char c : text) {
      window = c == ' ' ? window : window << 8 | c;
      if (keys_[Slot(window)] == window) {
        return true;
      }
    }
    return false;
  }

 private:
  static size_t Slot(uint64_t window) { return window * 0x9e3779b97f4a7c15 >> 53; }

  std::array<uint64_t, 2048> keys_ = {};
  std::array<bool, 2048> taken_ = {};
};

void Note(Sighting& sighting, const auto& describe) {
  if (sighting.count++ == 0) {
    sighting.first = std::string(describe()).substr(0, kLongestQuote);
  }
}

// What is between `start` and the next of `ends`.
std::string_view Between(std::string_view text, std::string_view start, std::string_view ends) {
  const size_t at = text.find(start);
  text = at == kNone ? "" : text.substr(at + start.size());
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
    if (const size_t at = comm.rfind(lead); at != kNone) {
      comm.remove_prefix(at + lead.size());
    }
  }
  comm = Trim(comm);
  return std::string(comm.size() > 15 ? comm.substr(comm.rfind(' ') + 1, 32) : comm);
}

std::string Describe(const AllocationFailure& failure) {
  return fmt::format("{}order {}{}{}{}{}", failure.comm.empty() ? "" : failure.comm + ": ",
                     failure.order ? std::to_string(*failure.order) : "unknown",
                     failure.flags.empty() ? "" : ", ", failure.flags,
                     failure.caller.empty() ? "" : ", in ", failure.caller);
}

}  // namespace

LogReader::LogReader(LogFacts& facts)
    : facts_(facts),
      messages_([this](const Message& message) { Take(message); }),
      boot_(facts.early_mount) {}

bool LogReader::Finish() {
  messages_.Finish();
  EndTrace();
  boot_.Finish();
  return recognised_ || messages_.saw_prefix();
}

void LogReader::Take(const Message& message) {
  static const Sieve sieve;
  bool is_header = false;
  if (sieve.Passes(message.text)) {
    const std::string squeezed = Squeezed(message.text);
    is_header = TakeHeader(message, squeezed);
    if (!is_header) {
      TakeEvent(message, squeezed);
    } else if (foreign_) {
      return;
    }
  }
  TakeTraceLine(message, is_header);
}

bool LogReader::TakeHeader(const Message& message, const std::string& squeezed) {
  const std::string_view text = squeezed;
  AllocationFailure failure;
  if (const size_t at = text.find("pageallocationfailure"); at != kNone) {
    const std::string_view rest = text.substr(at);
    // Anything else after the phrase is somebody's prose. Nothing after it is a cut.
    const std::string_view after =
        rest.substr(std::min(rest.size(), sizeof "pageallocationfailure"), 6);
    const bool named = at > 0 && text[at - 1] == ':';
    const bool cut =
        named && std::string_view("order:").starts_with(after) && !text.starts_with("Subject:");
    if (after != "order:" && !cut) {
      return false;
    }
    if (named) {
      failure.comm = Comm(message.text, std::ranges::count(text.substr(0, at - 1), ':'));
    }
    failure.order = Order(Between(rest, "order:", ","));
    const std::string_view mode = Between(rest, "mode:", ",)");
    const size_t names = mode.find('(');
    failure.flags = (names != kNone ? mode.substr(names + 1)
                                    : mode.substr(0, mode.find_first_not_of("0123456789abcdefx")))
                        .substr(0, kLongestQuote);
  } else if (text.find("-orderallocationfailed") != kNone) {
    failure.order = Order(Between(text, "__alloc_pages:", "-"));
    failure.flags = Between(text, "gfp=", "/)").substr(0, kLongestQuote);
  } else {
    static const RE2 other(
        "pageallocationstall|invokedoom-killer|WARNING:(?:CPU|at|\\S+:\\d)|blockedformore|"
        "softlockup"
        "|detectedstall|generalprotectionfault|unreferencedobject|BUG:(?:unable|kernel|KASAN)");
    if (!PartialMatch(text, other)) {
      return false;
    }
    EndTrace();
    recognised_ = foreign_ = true;
    return true;
  }
  EndTrace();
  header_ = std::move(failure);
  return true;
}

void LogReader::TakeEvent(const Message& message, const std::string& squeezed) {
  const auto has = [&](std::string_view phrase) { return squeezed.find(phrase) != kNone; };
  const auto quote = [&] { return message.text; };
  Excerpt::Event kind = Excerpt::kBoot;
  if (has("notresponding") && (has("nfs:server") || has("NFS:server"))) {
    Note(facts_.nfs_timeouts, quote);
    kind = Excerpt::kTimeout;
  } else if (has("multicastjoinfailed")) {
    Note(facts_.join_failures, quote);
    kind = Excerpt::kJoin;
  } else if (has("portisdown:") && has("hasMTU")) {
    Note(facts_.small_underlay, quote);
    kind = Excerpt::kUnderlay;
  } else if (has("RNR_RETRY_EXC") || has("RNRretrycounterexceeded")) {
    Note(facts_.rnr_exceeded, quote);
    kind = Excerpt::kRnr;
  } else if (message.text.starts_with("Linux version ")) {
    boot_.Restart();
  } else if (!boot_.Take(message, squeezed)) {
    return;
  }
  recognised_ = true;
  facts_.excerpt.AddEvent(kind, message);
}

void LogReader::TakeTraceLine(const Message& message, bool is_header) {
  const std::string_view text = message.text;
  bool is_read = is_header;
  // Each search starts with a rare letter, which keeps it quick.
  if (const size_t at = text.find("omm: ", std::min(text.find("PID: "), text.find("Pid: ")));
      at != kNone) {
    if (!stack_.empty()) {
      EndTrace();
    }
    const std::string_view rest = text.substr(at + 5);
    const size_t end = std::min({rest.find(" Not "), rest.find(" Tainted"), rest.find(" Kdump")});
    comm_ = rest.substr(0, end == kNone ? rest.find(' ') : end).substr(0, 32);
    is_read = true;
  } else if (text.starts_with("---[ end") ||
             (!stack_.empty() &&
              ((stack_.decided() && text.starts_with("dump_stack")) ||
               text.find("Call Trace:") != kNone || text.ends_with("Call trace:") ||
               text.starts_with("Mem-") || text.starts_with("</TASK>")))) {
    EndTrace();
  }
  const bool has_frame = stack_.AddLine(text);
  if (is_read || has_frame || text == "<IRQ>" || text == "</IRQ>" || text == "<EOI>") {
    facts_.excerpt.AddToReport(message);
  }
  if (has_frame) {
    recognised_ = recognised_ || text.find("/0x") != kNone;
    quiet_ = 0;
  } else if ((header_ || foreign_ || !comm_.empty() || !stack_.empty()) &&
             text.find("]: ") == kNone && ++quiet_ > kMostQuietLines) {
    EndTrace();
  }
}

void LogReader::EndTrace() {
  if (header_ || (!foreign_ && stack_.IsOfAnAllocation())) {
    AllocationFailure failure = header_.value_or(AllocationFailure{.comm = comm_});
    // A single page fails only when memory is gone, whoever asks.
    failure.path =
        failure.order == 0 && stack_.path() != Path::kReceive ? Path::kOther : stack_.path();
    failure.caller = stack_.caller();
    failure.in_interrupt = stack_.in_interrupt();
    Note(facts_.by_path.at(static_cast<size_t>(failure.path)), [&] { return Describe(failure); });
    facts_.excerpt.KeepReport(static_cast<size_t>(failure.path));
    if (facts_.failures.size() < LogFacts::kMostListed) {
      facts_.failures.push_back(std::move(failure));
    }
    recognised_ = true;
  }
  facts_.excerpt.DropReport();
  header_.reset();
  foreign_ = false;
  comm_.clear();
  stack_ = {};
  quiet_ = 0;
}

}  // namespace fraglab::doctor

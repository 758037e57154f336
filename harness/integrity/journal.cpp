#include "integrity/journal.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <optional>
#include <utility>

#include "util/hash.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr std::string_view kJournalMagic = "fraglab-journal";
constexpr uint64_t kFormat = 2;
constexpr size_t kLongestLine = 256;

using Fields = std::vector<std::string_view>;

uint64_t Number(std::string_view word) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end()) {
    throw BadInput(fmt::format("'{}' is not a number", word));
  }
  return number;
}

bool Succeeded(std::string_view result) {
  if (result != "ok" && !result.starts_with('E')) {
    throw BadInput(fmt::format("'{}' is neither 'ok' nor an error's name", result));
  }
  return result == "ok";
}

// Only what decides the content and its order.
std::string PlanLine(const WritePlan& plan) {
  return fmt::format(
      "plan seed {} size {} chunk {} generations {} writers {} random {:d} holes {:d} truncate "
      "{:d}",
      plan.file.seed, plan.file.size, plan.chunk, plan.generations, plan.writers,
      plan.order == Order::kRandom, plan.holes, plan.truncate);
}

WritePlan ParsePlan(const Fields& words) {
  const auto value = [&](size_t n) { return 2 * n < words.size() ? Number(words[2 * n]) : 0; };
  const WritePlan plan{.file = {value(1), value(2)},
                       .chunk = value(3),
                       .order = value(6) != 0 ? Order::kRandom : Order::kSequential,
                       .generations = value(4),
                       .writers = value(5),
                       .holes = value(7) != 0,
                       .truncate = value(8) != 0};
  if (const std::string line = PlanLine(plan); Words(line) != words) {
    throw BadInput("this is not a plan line");
  }
  plan.Validate();
  return plan;
}

class Parser {
 public:
  void Feed(const Fields& words) {
    if (!std::exchange(greeted_, true)) {
      if (words.size() < 2 || !words[0].ends_with(kJournalMagic)) {  // there may be a BOM
        throw BadInput("this is not a journal of `fraglab write`");
      }
      if (Number(words[1]) > kFormat) {
        throw BadInput(fmt::format("format {} needs a newer fraglab", words[1]));
      }
    } else if (!history_) {
      history_.emplace(ParsePlan(words));
    } else if (words[0] == "pass" && words.size() == 2) {
      history_->BeginPass(Number(words[1]));
      begun_ = true;
    } else if ((words[0] == "write" || words[0] == "skip") && words.size() == 4) {
      history_->Wrote(Number(words[1]), Number(words[2]), Succeeded(words[3]));
    } else if ((words[0] == "fsync" || words[0] == "close") && words.size() == 3) {
      history_->Synced(Number(words[1]), Succeeded(words[2]));
    } else if (words[0] == "end" && words.size() == 1) {
      history_->End();
    } else {
      throw BadInput("this is not a journal's line");
    }
  }

  bool begun() const { return begun_; }
  History Finish() { return std::move(*history_); }

 private:
  bool greeted_ = false;
  bool begun_ = false;
  std::optional<History> history_;
};

}  // namespace

std::string JournalGreeting(const fs::path& journal, const fs::path& file) {
  const fs::path name = fs::relative(fs::absolute(file), fs::absolute(journal).parent_path());
  return fmt::format("{} {} file {}", kJournalMagic, kFormat, Hasher().Add(name.native()).Hex());
}

Journal::Journal(const fs::path& path, Sink sink, const fs::path& file, const WritePlan& plan)
    : name_(path), sink_(std::move(sink)) {
  if (!path.empty()) {
    fd_ = Open(path, O_WRONLY | O_CREAT | O_TRUNC, ExitCode::kBadInput);
    Add(JournalGreeting(path, file) + "\n" + PlanLine(plan), false);
  } else {
    Add(fmt::format("{} {}\n{}", kJournalMagic, kFormat, PlanLine(plan)), false);
  }
}

void Journal::Add(const std::string& line, bool durable) {
  if (sink_) {
    sink_(line + "\n");
  }
  if (!fd_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  WriteAll(fd_.get(), line + "\n", name_);
  // EINVAL: a pipe, to another host perhaps.
  if (durable && ::fdatasync(fd_.get()) != 0 && errno != EINVAL) {
    throw SystemError("cannot sync " + name_);
  }
}

void Journal::BeginPass(uint64_t generation) {
  Add(fmt::format("pass {}", generation), true);
}

void Journal::Step(std::string_view call, uint64_t writer, uint64_t step, std::string_view result) {
  Add(fmt::format("{} {} {} {}", call, writer, step, result), false);
}

void Journal::Sync(std::string_view call, uint64_t writer, std::string_view result) {
  Add(fmt::format("{} {} {}", call, writer, result), true);
}

void Journal::End() {
  Add("end", true);
}

History ReadJournal(std::istream& in, const std::string& name) {
  Parser parser;
  std::array<char, kLongestLine> line{};
  for (uint64_t number = 1; !in.eof(); ++number) {
    try {
      if (!in.getline(line.data(), line.size()) && !in.eof()) {
        throw BadInput("this is not a journal's line");
      }
      if (const Fields words = Words(line.data()); !words.empty()) {
        parser.Feed(words);
      }
    } catch (const Error& error) {
      if (!in.eof() || !parser.begun()) {
        throw BadInput(fmt::format("{}:{}: {}", name, number, error.what()));
      }
    }
  }
  if (!parser.begun()) {
    throw BadInput(name + " ends before its first pass: it is no journal, or nothing was written");
  }
  return parser.Finish();
}

}  // namespace fraglab

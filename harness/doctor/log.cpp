#include "doctor/log.h"

#include <algorithm>

#include "doctor/sieve.h"
#include "doctor/subsystems.h"
#include "util/regex.h"

namespace fraglab::doctor {
namespace {

// Tasks and CPUs of one host that can be in the middle of a report.
constexpr size_t kMostCallers = 16;
constexpr size_t kMostOutages = 256;

enum Reader : uint8_t { kHeaders = 1, kBoot = 2, kRules = 4, kRepeats = 8 };

const Sieve& TheSieve() {
  static const Sieve sieve = [] {
    Sieve made;
    for (const auto& [reader, phrases] :
         std::map<Reader, std::vector<std::string>>{{kHeaders, PhrasesOfHeaders()},
                                                    {kBoot, BootOrder::Phrases()},
                                                    {kRules, PhrasesOfLines(Sieve::kLetters)},
                                                    {kRepeats, {"gerepeat"}}}) {
      for (const std::string& phrase : phrases) {
        made.Add(phrase, reader);
      }
    }
    return made;
  }();
  return sieve;
}

bool HasPid(std::string_view text) {
  return text.substr(0, text.find(' ')).ends_with("]:");
}

Message RestOf(const Message& message, size_t begin) {
  Message rest{message.prefix, message.parts, message.text.substr(begin)};
  for (const size_t place : message.breaks) {
    if (place > begin) {
      rest.breaks.push_back(place - begin);
    }
  }
  return rest;
}

// Mail breaks a line at a space, and drops it.
Message WithSpacesAtBreaks(Message message) {
  for (size_t i = 0; i < message.breaks.size(); ++i) {
    message.text.insert(message.breaks[i] += i, 1, ' ');
  }
  return message;
}

}  // namespace

LogReader::LogReader(LogFacts& facts, bool excerpting, LineSink unlogged)
    : notebook_{facts, excerpting},
      chronology_([this](const Message& message) { Take(message, 1); }),
      messages_([this](const Message& message) { chronology_.Take(message); },
                std::move(unlogged)) {}

bool LogReader::Finish() {
  messages_.Finish();
  chronology_.Finish();
  for (Speaker& speaker : speakers_) {
    speaker.boot.Finish();
    Restart(speaker);
  }
  return notebook_.recognised || messages_.saw_prefix();
}

[[gnu::flatten]] LogReader::Speaker& LogReader::SpeakerOf(const Message& message) {
  if (latest_ != nullptr && latest_->name == message.host()) {
    return *latest_;
  }
  auto found = by_name_.find(message.host());
  if (found == by_name_.end()) {
    const std::string name(speakers_.size() < MessageReader::kMostHosts ? message.host()
                                                                        : "(others)");
    if (!by_name_.contains(name)) {
      speakers_.push_back({name, BootOrder(name, notebook_.facts.early_mount)});
      by_name_[speakers_.back().name] = &speakers_.back();
    }
    if (!name.empty()) {
      notebook_.facts.hosts.insert(name);
    }
    found = by_name_.find(name);
  }
  return *(latest_ = found->second);
}

ReportReader& LogReader::ReportsOf(Speaker& speaker, std::string_view caller) {
  auto& reports = speaker.reports;
  auto own = std::ranges::find_if(reports, [&](const auto& item) { return item.first == caller; });
  if (own == reports.end()) {
    own = std::ranges::find_if(reports, [](const auto& item) { return item.second.idle(); });
    if (own == reports.end() && reports.size() < kMostCallers) {
      own = reports.emplace(own, "", ReportReader(notebook_, speaker.name));
    } else if (own == reports.end()) {
      (--own)->second.Finish();
    }
    own->first = caller;
  }
  std::rotate(reports.begin(), own, own + 1);
  return reports.front().second;
}

void LogReader::Take(const Message& message, uint64_t times) {
  const std::string& text = message.text;
  Speaker& speaker = SpeakerOf(message);
  const unsigned readers = TheSieve().Readers(text);
  if ((readers & kRepeats) != 0 && times == 1 && TakeRepeat(message, speaker)) {
    return;
  }
  speaker.last.text.clear();
  ReportReader& reports = ReportsOf(speaker, message.caller());
  if ((readers & kHeaders) != 0 || text.starts_with("task:")) {
    if (std::optional<Header> header = HeaderOf(message)) {
      reports.Begin(std::move(*header), message, times);
      speaker.last = message;
      return;
    }
  }
  if (reports.Take(message) && message.breaks.empty()) {
    return;
  }
  const bool boots = text.starts_with("Linux version ");
  if (boots) {
    notebook_.facts.release = text.substr(14, std::min(text.find(' ', 14) - 14, kLongestQuote));
    Restart(speaker);
  }
  const bool of_boot = boots || ((readers & kBoot) != 0 && speaker.boot.Take(message));
  const bool ours = message.parts.program && HasPid(text)
                        ? IsOfADaemon(text)
                        : IsOfASubsystem(text, !message.prefix.empty());
  const bool passes = ours || (readers & kRules) != 0;
  if (passes) {
    speaker.last = message;
  }
  const Rule* rule = passes ? TakeEvent(message, times, speaker) : nullptr;
  if (passes && rule == nullptr && !message.breaks.empty()) {
    rule = TakeEvent(WithSpacesAtBreaks(message), times, speaker);
  }
  if (rule == nullptr && ours && (!of_boot || text.find("mount.nfs") != std::string::npos)) {
    TakeUnknown(message, times, speaker);
  } else if (of_boot && (rule == nullptr || rule->id.empty())) {
    Keep("boot", message, 1, 0, 0);
  }
}

// rsyslog repeats the message in brackets, and other loggers do not.
bool LogReader::TakeRepeat(const Message& message, Speaker& speaker) {
  static const RE2 again(R"(last message repeated (\d{1,9}) time)");
  static const RE2 quoted(R"(^(.*?)message repeated (\d{1,9}) times?: \[ *(.*)\])");
  uint64_t times = 0;
  Message repeated;
  if (std::string tag; PartialMatch(message.text, quoted, &tag, &times, &repeated.text)) {
    repeated = {
        message.prefix, message.parts,
        tag + std::string(Unindented(repeated.text.substr(PrefixOf(repeated.text).length)))};
  } else if (PartialMatch(message.text, again, &times)) {
    repeated = speaker.last;
  } else {
    return false;
  }
  if (times > 0 && !repeated.text.empty() &&
      repeated.text.find("message repeated") == std::string::npos) {
    Take(repeated, times);
  }
  return true;
}

const Rule* LogReader::TakeEvent(const Message& message, uint64_t times, Speaker& speaker) {
  const std::optional<Match>& match = notebook_.matcher.Find(Reads::kLine, message.text);
  if (!match) {
    return nullptr;
  }
  notebook_.recognised = true;
  const Rule& rule = *match->rule;
  const size_t end = message.EndOfLine(match->end);
  Sighting* sighting = nullptr;
  if (!rule.id.empty() && !match->ends) {
    sighting = &notebook_.Note(rule, match->title, match->values, speaker.name, times, [&] {
      return message.text.substr(0, std::min(end, kLongestQuote));
    });
  }
  if (!rule.id.empty()) {
    Keep(rule.id, message, times, match->begin, match->end);
  }
  if (!rule.ends.empty()) {
    FollowOutage(rule.ends + SubjectOf(match->values), sighting, message.When(), speaker);
  }
  // It may have been joined by a message that was pasted without its prefix.
  if (end < message.text.size() && end > 0) {
    TakeEvent(RestOf(message, end), 1, speaker);
  }
  return &rule;
}

// `begun` is null at its end.
void LogReader::FollowOutage(const std::string& subject, Sighting* begun, const Stamp& now,
                             Speaker& speaker) {
  if (begun != nullptr &&
      (speaker.outages.size() < kMostOutages || speaker.outages.contains(subject))) {
    speaker.outages[subject].try_emplace(begun, now);
  } else if (const auto over = speaker.outages.extract(subject); begun == nullptr && over) {
    for (const auto& [sighting, since] : over.mapped()) {
      if (const std::optional<double> seconds = Gap(since, now); seconds.value_or(0) >= 0) {
        ++sighting->ended;
        sighting->longest = std::max(sighting->longest, seconds);
      }
    }
  }
}

void LogReader::TakeUnknown(const Message& message, uint64_t times, const Speaker& speaker) {
  std::string line = message.text.substr(0, std::min(message.EndOfLine(60), kLongestQuote));
  if (const std::optional<Match>& match = notebook_.matcher.Find(Reads::kUnknown, line)) {
    notebook_.Note(*match->rule, ShapeOf(line), {}, speaker.name, times, [&] { return line; });
    Keep(match->rule->title, message, times, 0, 0);
  }
}

// What counted is between `begin` and `end`.
void LogReader::Keep(const std::string& kind, const Message& message, uint64_t times, size_t begin,
                     size_t end) {
  notebook_.recognised = true;
  if (notebook_.excerpting) {
    std::string lines;
    Excerpt::AddEvent(
        message, message.EndOfLine(end),
        [&] { return notebook_.matcher.Gist(message.text.substr(begin, end - begin)); }, lines);
    Excerpt::AddRepeats(message, times, lines);
    notebook_.facts.excerpt.Keep(kind, lines);
  }
}

void LogReader::Restart(Speaker& speaker) {
  speaker.boot.Restart();
  for (auto& [caller, reports] : speaker.reports) {
    reports.Finish();
  }
  for (const auto& [subject, sightings] : std::exchange(speaker.outages, {})) {
    for (const auto& [sighting, since] : sightings) {
      sighting->unended += chronology_.parted() ? 0 : 1;
    }
  }
}

}  // namespace fraglab::doctor

#include "report/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "report/phrases.h"
#include "result/names.h"
#include "util/text.h"
#include "verdict/further.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

std::string Transfers(const Tally& tally, std::map<std::string, uint64_t> Calls::*call) {
  std::map<std::string, uint64_t> results;
  for (const Trial* trial : tally.trials) {
    for (const auto& [result, count] : trial->calls.*call) {
      results[result] += count;
    }
  }
  return Describe(results);
}

std::string Returns(const Tally& tally, std::string Calls::*call) {
  std::map<std::string, uint64_t> results;
  for (const Trial* trial : tally.trials) {
    if (const std::string& result = trial->calls.*call; !result.empty()) {
      ++results[result];
    }
  }
  return Describe(results);
}

std::string LinksSeen(const Tally& tally) {
  std::set<std::string> links;
  for (const Trial* trial : tally.trials) {
    if (!trial->link.type.empty() && trial->probe <= 1) {
      links.insert(Describe(trial->link));
    }
  }
  return Listed(links, "; ");
}

std::string UnderPressure(const Tally& tally) {
  size_t exhausted = 0;
  for (const Trial* trial : tally.trials) {
    exhausted += trial->pressure.Shown() ? 1 : 0;
  }
  return fmt::format("{} of {}", exhausted, tally.trials.size());
}

std::string LongestStall(const Tally& tally) {
  double longest = 0;
  for (const Trial* trial : tally.trials) {
    longest = std::max(longest, trial->pressure.longest_stall);
  }
  return fmt::format("{:.1f} s", longest);
}

std::string AllocationFailures(const Tally& tally) {
  const bool dropped = tally.Sum(&Trial::trace_events_dropped) > 0;
  return fmt::format("{}{}", tally.Sum(&Trial::allocation_failures),
                     dropped ? " or more (trace events were dropped)" : "");
}

std::string Explained(const Tally& tally) {
  const uint64_t lost = tally.Sum(&Trial::lost_bytes);
  return lost == 0
             ? "-"
             : fmt::format("{}% of the loss", 100 * tally.Sum(&Trial::explained_bytes) / lost);
}

std::string Fates(const Tally& tally) {
  std::map<Fate, uint64_t> bytes;
  for (const Trial* trial : tally.trials) {
    for (const Damage& range : trial->damage) {
      bytes[range.fate] += range.length;
    }
  }
  bytes.erase(Fate::kUnknown);
  std::vector<std::string> parts;
  parts.reserve(bytes.size());
  for (const auto& [fate, count] : bytes) {
    parts.push_back(fmt::format("{} {}", FormatSize(count), Name(fate)));
  }
  return Listed(parts);
}

std::string RateRange(const Tally& tally) {
  const Rate rate = tally.FailureRate();
  return rate.trials == 0 ? "-" : RangeOf(rate);
}

std::string Expected(const Tally& tally) {
  return std::string(tally.expect ? Name(*tally.expect) : "-");
}

// The median of the trials that delivered their file.
std::string Throughput(const Tally& tally) {
  std::vector<double> rates;
  for (const Trial* trial : tally.trials) {
    if (trial->throughput > 0 && trial->lost_bytes == 0 && trial->probe <= 1) {
      rates.push_back(trial->throughput);
    }
  }
  std::ranges::sort(rates);
  return rates.empty() ? "-" : fmt::format("{:.1f}", rates[rates.size() / 2] / (1 << 20));
}

// The counters that the scenario names, each as its mean a trial.
std::string Evidence(const Tally& tally) {
  std::vector<std::string> parts;
  for (const auto& [key, least] : tally.part->settings) {
    if (!tally.trials.empty() &&
        (key.starts_with("evidence.client.") || key.starts_with("evidence.server."))) {
      const std::string counter = key.substr(key.find('.') + 1);
      parts.push_back(fmt::format("{} {}", counter.substr(counter.find('.') + 1),
                                  tally.Growth(counter) / std::ssize(tally.trials)));
    }
  }
  return Listed(parts);
}

std::string StableMtu(const Tally& tally) {
  std::set<std::string> found;
  for (const std::optional<int> mtu : StableMtus(tally)) {
    found.insert(mtu == 0 ? "none" : mtu ? std::to_string(*mtu) : "not found");
  }
  return Listed(found);
}

Table Transposed(const Table& table) {
  Table turned(table.empty() ? 0 : table.front().size());
  for (const auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      turned[i].push_back(row[i]);
    }
  }
  return turned;
}

std::string Lost(const Tally& tally) {
  return FormatSize(tally.Sum(&Trial::lost_bytes));
}

struct Measure {
  const char* heading;
  std::function<std::string(const Tally&)> cell;
  const char* meaning = "";
};

const std::vector<Measure>& Comparison() {
  static const std::vector<Measure> measures = {
      {"", &Tally::variant},
      {"expected", Expected},
      {"outcomes", &Tally::Outcomes},
      {"largest stable MTU", StableMtu, "at which no trial failed"},
      {"failure rate (95%)", RateRange, "the range that so many trials allow"},
      {"bytes lost", Lost},
      {"cause traced for", Explained, "lost bytes that tracepoints tie to a failed allocation"},
      {"the loss was", Fates},
      {"failed allocations", AllocationFailures, "while packets were built, sent or received"},
      {"RPC sends refused", [](const Tally& tally) { return std::to_string(tally.Refused()); },
       "by the client's socket, with ENOBUFS"},
      {"longest stall", LongestStall, "time without progress"},
      {"MiB/s, emulated", Throughput, "says nothing of hardware"},
      {"counters", Evidence, "their mean growth in a trial"},
      {"trials under pressure", UnderPressure, "memory was shown to be short"},
      {"write() returned", [](const Tally& tally) { return Transfers(tally, &Calls::write); }},
      {"read() returned", [](const Tally& tally) { return Transfers(tally, &Calls::read); }},
      {"fsync() returned", [](const Tally& tally) { return Returns(tally, &Calls::fsync); }},
      {"close() returned", [](const Tally& tally) { return Returns(tally, &Calls::close); }},
      {"link", LinksSeen}};
  return measures;
}

// A row for each measure that has anything to say.
Table Measured(const std::vector<Tally>& tallies, const std::vector<Measure>& measures) {
  Table table;
  for (const Measure& measure : measures) {
    table.push_back({measure.heading});
    for (const Tally& tally : tallies) {
      table.back().push_back(measure.cell(tally));
    }
    if (std::ranges::count(table.back(), "-") == std::ssize(tallies)) {
      table.pop_back();
    }
  }
  return table;
}

}  // namespace

Table ComparisonTable(const std::vector<Tally>& tallies) {
  return Measured(tallies, Comparison());
}

std::string_view MeaningOfRow(std::string_view heading) {
  const auto found = std::ranges::find(Comparison(), heading, &Measure::heading);
  return found == Comparison().end() ? "" : found->meaning;
}

Table CasesTable(const std::vector<Tally>& tallies) {
  return Transposed(Measured(tallies, {{"case", &Tally::Label},
                                       {"expected", Expected},
                                       {"outcomes", &Tally::Outcomes},
                                       {"lost", Lost},
                                       {"MiB/s, emulated", Throughput},
                                       {"stable MTU", StableMtu},
                                       {"counters", Evidence}}));
}

Table CrashTable(const Run& run) {
  Table table = {{"crash", "trials", "the first"}};
  for (const auto& [signature, trials] : Crashes(run)) {
    table.push_back({signature, std::to_string(trials.size()), trials.front()->id});
  }
  return table;
}

Table SuitesTable(const std::vector<Suite>& suites) {
  Table table = {{"suite", "variant", "result", "tests"}};
  for (const Suite& suite : suites) {
    table.push_back({SuiteName(suite), suite.variant, std::string(Standing(ExitCodeOf(suite))),
                     Describe(CountCases(suite))});
  }
  return table;
}

}  // namespace fraglab

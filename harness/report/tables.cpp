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

std::string Transfers(const Side& side, std::map<std::string, uint64_t> Calls::*call) {
  std::map<std::string, uint64_t> results;
  for (const Trial* trial : side.trials) {
    for (const auto& [result, count] : trial->calls.*call) {
      results[result] += count;
    }
  }
  return Describe(results);
}

std::string Returns(const Side& side, std::string Calls::*call) {
  std::map<std::string, uint64_t> results;
  for (const Trial* trial : side.trials) {
    if (const std::string& result = trial->calls.*call; !result.empty()) {
      ++results[result];
    }
  }
  return Describe(results);
}

std::string Links(const Side& side) {
  std::set<std::string> links;
  for (const Trial* trial : side.trials) {
    if (!trial->link.type.empty() && trial->probe <= 1) {
      links.insert(Describe(trial->link));
    }
  }
  return Listed(links, "; ");
}

std::string UnderPressure(const Side& side) {
  size_t exhausted = 0;
  for (const Trial* trial : side.trials) {
    exhausted += trial->pressure.Shown() ? 1 : 0;
  }
  return fmt::format("{} of {}", exhausted, side.trials.size());
}

std::string LongestStall(const Side& side) {
  double longest = 0;
  for (const Trial* trial : side.trials) {
    longest = std::max(longest, trial->pressure.longest_stall);
  }
  return fmt::format("{:.1f} s", longest);
}

std::string AllocationFailures(const Side& side) {
  const bool dropped = side.Sum(&Trial::trace_events_dropped) > 0;
  return fmt::format("{}{}", side.Sum(&Trial::allocation_failures),
                     dropped ? " or more (trace events were dropped)" : "");
}

std::string Explained(const Side& side) {
  const uint64_t lost = side.Sum(&Trial::lost_bytes);
  return lost == 0 ? "-"
                   : fmt::format("{}% of them", 100 * side.Sum(&Trial::explained_bytes) / lost);
}

std::string Fates(const Side& side) {
  std::map<Fate, uint64_t> bytes;
  for (const Trial* trial : side.trials) {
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

std::string RateRange(const Side& side) {
  const Rate rate = side.FailureRate();
  return rate.trials == 0 ? "-" : Describe(Confidence(rate));
}

std::string Expected(const Side& side) {
  return std::string(side.expect ? Name(*side.expect) : "-");
}

// The median of the trials that delivered their file.
std::string Throughput(const Side& side) {
  std::vector<double> rates;
  for (const Trial* trial : side.trials) {
    if (trial->throughput > 0 && trial->lost_bytes == 0 && trial->probe <= 1) {
      rates.push_back(trial->throughput);
    }
  }
  std::ranges::sort(rates);
  return rates.empty() ? "-" : fmt::format("{:.1f}", rates[rates.size() / 2] / (1 << 20));
}

// The counters that the scenario names, each as its mean a trial.
std::string Evidence(const Side& side) {
  std::vector<std::string> parts;
  for (const auto& [key, least] : side.part->settings) {
    if (!side.trials.empty() &&
        (key.starts_with("evidence.client.") || key.starts_with("evidence.server."))) {
      const std::string counter = key.substr(key.find('.') + 1);
      parts.push_back(fmt::format("{} {}", counter.substr(counter.find('.') + 1),
                                  side.Growth(counter) / std::ssize(side.trials)));
    }
  }
  return Listed(parts);
}

std::string StableMtu(const Side& side) {
  std::set<std::string> found;
  for (const std::optional<int> mtu : StableMtus(side)) {
    found.insert(mtu == 0 ? "none" : mtu ? std::to_string(*mtu) : "not found");
  }
  return Listed(found);
}

Table Transposed(const Table& table) {
  Table turned(table.front().size());
  for (const auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      turned[i].push_back(row[i]);
    }
  }
  return turned;
}

}  // namespace

Table ComparisonTable(const std::vector<Side>& sides) {
  Table table;
  const auto row = [&](const char* heading, const std::function<std::string(const Side&)>& cell) {
    table.push_back({heading});
    for (const Side& side : sides) {
      table.back().push_back(cell(side));
    }
    if (std::ranges::count(table.back(), "-") == std::ssize(sides)) {
      table.pop_back();
    }
  };
  const auto lost = [](const Side& side) { return FormatSize(side.Sum(&Trial::lost_bytes)); };
  if (!sides.empty() && !sides.front().case_name.empty()) {
    row("case", &Side::Label);
    row("expected", Expected);
    row("outcomes", &Side::Outcomes);
    row("lost", lost);
    row("MiB/s, emulated", Throughput);
    row("stable MTU", StableMtu);
    row("counters", Evidence);
    return Transposed(table);
  }
  row("", &Side::variant);
  row("expected", Expected);
  row("outcomes", &Side::Outcomes);
  row("largest stable MTU", StableMtu);
  row("failure rate (95%)", RateRange);
  row("bytes lost", lost);
  row("cause traced for", Explained);
  row("the loss was", Fates);
  row("failed allocations", AllocationFailures);
  row("RPC sends refused", [](const Side& side) { return std::to_string(side.Refused()); });
  row("longest stall", LongestStall);
  row("MiB/s, emulated", Throughput);
  row("counters", Evidence);
  row("trials under pressure", UnderPressure);
  row("write() returned", [](const Side& side) { return Transfers(side, &Calls::write); });
  row("read() returned", [](const Side& side) { return Transfers(side, &Calls::read); });
  row("fsync() returned", [](const Side& side) { return Returns(side, &Calls::fsync); });
  row("close() returned", [](const Side& side) { return Returns(side, &Calls::close); });
  row("link", Links);
  return table;
}

Table CrashTable(const Run& run) {
  Table table = {{"crash", "trials", "the first"}};
  for (const auto& [signature, trials] : Crashes(run)) {
    table.push_back({signature, std::to_string(trials.size()), trials.front()->id});
  }
  return table;
}

Table SuitesTable(const std::vector<Suite>& suites) {
  Table table = {{"suite", "variant", "result", "cases"}};
  for (const Suite& suite : suites) {
    table.push_back({suite.name, suite.variant, std::string(Standing(ExitCodeOf(suite))),
                     Describe(CountCases(suite))});
  }
  return table;
}

}  // namespace fraglab

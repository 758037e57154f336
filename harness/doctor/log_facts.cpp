#include "doctor/log_facts.h"

#include <algorithm>
#include <tuple>

namespace fraglab::doctor {
namespace {

void Combine(const LogFacts& other, const auto& count, LogFacts& into) {
  for (const auto& [rule, titles] : other.sightings) {
    for (const auto& [title, from] : titles) {
      Sighting& sum = into.Of(*rule, title);
      if (sum.count == 0) {
        sum.first = from.first;
        sum.values = from.values;
      }
      for (const auto field : {&Sighting::count, &Sighting::ended, &Sighting::unended}) {
        sum.*field = count(sum.*field, from.*field);
      }
      sum.longest = std::max(sum.longest, from.longest);
      sum.hosts.insert(from.hosts.begin(), from.hosts.end());
    }
  }
  into.release = other.release.empty() ? into.release : other.release;
  into.hosts.insert(other.hosts.begin(), other.hosts.end());
  into.failures.resize(std::min(into.failures.size(), LogFacts::kMostListed));
  if (!into.early_mount) {
    into.early_mount = other.early_mount;
  } else if (other.early_mount) {
    into.early_mount->hosts.insert(other.early_mount->hosts.begin(),
                                   other.early_mount->hosts.end());
  }
}

}  // namespace

Sighting& LogFacts::Of(const Rule& rule, const std::string& title) {
  std::map<std::string, Sighting>& titles = sightings[&rule];
  const bool room =
      std::ssize(titles) < (rule.reads == Reads::kUnknown ? kMostShapes : kMostTitles);
  return titles[room || titles.contains(title) ? title : ""];
}

uint64_t LogFacts::FailureCount() const {
  uint64_t count = 0;
  for (const auto& [rule, titles] : sightings) {
    for (const auto& [title, sighting] : titles) {
      count += rule->reads == Reads::kAllocation ? sighting.count : 0;
    }
  }
  return std::max<uint64_t>(count, failures.size());
}

void AppendLog(const LogFacts& later, LogFacts& into) {
  into.failures.insert(into.failures.end(), later.failures.begin(), later.failures.end());
  Combine(later, std::plus(), into);
}

void OverlayLog(const LogFacts& other, LogFacts& into) {
  // dmesg does not name its host.
  const auto gist = [](const AllocationFailure& of) {
    return std::tuple(of.order, of.comm, of.flags, of.path, of.caller);
  };
  std::map<decltype(gist({})), int> known;
  for (const AllocationFailure& failure : into.failures) {
    ++known[gist(failure)];
  }
  std::ranges::copy_if(
      other.failures, std::back_inserter(into.failures),
      [&](const AllocationFailure& failure) { return known[gist(failure)]-- <= 0; });
  Combine(other, std::ranges::max, into);
}

}  // namespace fraglab::doctor

#include <fmt/format.h>

#include <algorithm>

#include "doctor/checks.h"
#include "util/process.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

struct Seen {
  const Rule* rule;
  std::string title;  // empty for the many that had no room for their own
  const Sighting* sighting;
};

std::vector<Seen> AllSeen(const LogFacts& log, bool unknown) {
  std::vector<Seen> all;
  for (const auto& [rule, titles] : log.sightings) {
    for (const auto& [title, sighting] : titles) {
      if ((rule->reads == Reads::kUnknown) == unknown) {
        all.push_back({rule, title, &sighting});
      }
    }
  }
  return all;
}

std::vector<std::string> HostsIn(const LogFacts& log, const Sighting& sighting) {
  return {log.hosts.size() > 1 ? sighting.hosts.begin() : sighting.hosts.end(),
          sighting.hosts.end()};
}

// Where no rule says which number is an error, only one that is called so, or is negative, is one.
std::string WithErrorName(const Sighting& sighting, bool unknown) {
  static const RE2 error(R"((?:[ (=]-|\b(?i:error|errno|err)[ =:]{1,3})(\d{1,5})\b)");
  std::string number = sighting.values.contains("errno") ? sighting.values.at("errno") : "";
  if (unknown) {
    PartialMatch(sighting.first, error, &number);
  }
  const std::string name = ErrorName(number);
  return sighting.first + (name.empty() ? "" : " [" + name + "]");
}

std::string Quote(const Sighting& sighting) {
  std::string quote = WithErrorName(sighting, false);
  quote += sighting.count > 1 ? fmt::format(" (the first of {})", sighting.count) : "";
  if (sighting.ended > 0) {
    quote +=
        sighting.ended == 1 ? "; it ended" : fmt::format("; it ended {} times", sighting.ended);
    quote += sighting.longest ? fmt::format(" after {}{:.0f} s",
                                            sighting.ended == 1 ? "" : "up to ", *sighting.longest)
                              : "";
  }
  if (sighting.unended > 0) {
    quote += sighting.ended > 0 ? ", but not the last time" : "; the log does not show it ending";
  }
  return quote;
}

bool Explains(const Seen& cause, const Seen& effect) {
  const auto& ids = cause.rule->explains;
  return std::ranges::count(ids, effect.rule->id) > 0 &&
         std::ranges::count(effect.rule->explains, cause.rule->id) == 0 &&
         SubjectOf(cause.sighting->values) == SubjectOf(effect.sighting->values) &&
         std::ranges::includes(cause.sighting->hosts, effect.sighting->hosts);
}

// What the host's tables show counts only if the log is of that host alone.
Finding FindingOf(const Host& host, const Seen& seen) {
  const Rule& rule = *seen.rule;
  Values values = seen.sighting->values;
  const bool own = host.log.hosts.size() <= 1;
  const bool hard = own && !rule.advice_if_hard.empty() && !host.mounts.empty() &&
                    std::ranges::none_of(host.mounts, &Share::Soft);
  const auto large = std::ranges::find_if(
      host.links, [&](const auto& item) { return HasLargeMtu(host, item.second); });
  const bool linked = own && !rule.command_if_link.empty() && large != host.links.end();
  if (linked) {
    values["link"] = large->first;
  }
  return {rule.id,
          rule.severity,
          seen.title.empty() ? Filled(rule.title, values) + ", and more like it" : seen.title,
          Quote(*seen.sighting),
          Filled(hard ? rule.advice_if_hard : rule.advice, values),
          Filled(linked ? rule.command_if_link : rule.command, values, true),
          HostsIn(host.log, *seen.sighting)};
}

void CheckMessages(const Host& host, Findings& found) {
  const std::vector<Seen> all = AllSeen(host.log, false);
  for (const Seen& seen : all) {
    // The port's own state says whether that is still so.
    if ((seen.rule->id == "underlay-mtu" && host.known.contains(Topic::kSysfs)) ||
        std::ranges::any_of(all, [&](const Seen& cause) { return Explains(cause, seen); })) {
      continue;
    }
    found.push_back(FindingOf(host, seen));
    for (const Seen& effect : all) {
      found.back().evidence += Explains(seen, effect) ? "; " + Quote(*effect.sighting) : "";
    }
  }
  if (std::ranges::count(found, "allocation-failure-send", &Finding::id) == 0) {
    found.push_back(
        {"quiet-log", Severity::kInfo, "a log with no failed send proves nothing",
         "no allocation failure on the send path",
         "Since about Linux 3.6 a failed skb allocation is not logged. Watch the link's "
         "tx_dropped, RPC retransmissions, IpOutDiscards (which also counts full send buffers) and "
         "the free blocks of order 4 and up.",
         "nstat -az IpOutDiscards IpReasmFails; ip -s link; nfsstat -rc; cat /proc/buddyinfo"});
  }
}

void CheckUnknownLines(const Host& host, Findings& found) {
  for (const auto& [rule, shapes] : host.log.sightings) {
    if (rule->reads != Reads::kUnknown) {
      continue;
    }
    Sighting all;
    const Sighting* commonest = &shapes.begin()->second;
    for (const auto& [shape, sighting] : shapes) {
      all.count += sighting.count;
      all.hosts.insert(sighting.hosts.begin(), sighting.hosts.end());
      commonest = sighting.count > commonest->count ? &sighting : commonest;
    }
    found.push_back({rule->id, rule->severity, rule->title,
                     fmt::format("{} of {}, such as: {}", Counted(all.count, "line"),
                                 Counted(shapes.size(), "kind"), WithErrorName(*commonest, true)),
                     rule->advice, rule->command, HostsIn(host.log, all)});
  }
}

void CheckBootOrder(const Host& host, Findings& found) {
  if (const std::optional<EarlyMount>& mount = host.log.early_mount) {
    found.push_back(
        {"mount-before-link", Severity::kWarning,
         fmt::format("a mount was tried {}before {} was ready",
                     mount->seconds ? fmt::format("{:.1f} s ", *mount->seconds) : "", mount->link),
         mount->line,
         "Load the adapter's driver early, after what it needs and before ib_ipoib: list the "
         "modules in this order in /etc/modules-load.d. Have the mount unit wait for the link.",
         LoadCommand(host) + " && " + ShellWords({"fraglab", "doctor", "--wait", mount->link}),
         HostsIn(host.log, {.hosts = mount->hosts})});
  }
}

}  // namespace

std::vector<UnknownLine> UnknownLines(const LogFacts& log) {
  std::vector<Seen> all = AllSeen(log, true);
  std::ranges::stable_sort(all, {}, [](const Seen& seen) {
    return std::pair(seen.rule->severity, ~seen.sighting->count);
  });
  std::vector<UnknownLine> lines;
  lines.reserve(all.size());
  for (const Seen& seen : all) {
    lines.push_back({(seen.title.empty() ? "of more kinds than are listed, such as: " : "") +
                         WithErrorName(*seen.sighting, true),
                     seen.sighting->count, HostsIn(log, *seen.sighting)});
  }
  return lines;
}

std::vector<Check> LogChecks() {
  return {{"allocation failures, hung tasks and other messages", {Topic::kLog}, CheckMessages},
          {"messages that no rule knows", {Topic::kLog}, CheckUnknownLines},
          {"boot order", {Topic::kLog}, CheckBootOrder}};
}

}  // namespace fraglab::doctor

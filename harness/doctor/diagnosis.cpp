#include "doctor/diagnosis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace fraglab::doctor {
namespace {

using Json = nlohmann::ordered_json;

// Where each comes from, in the order of Topic.
constexpr std::array kSources = {"a kernel log",
                                 "/sys",
                                 "the counters in /sys",
                                 "`ip -d link` and `ethtool -k`",
                                 "`ibstat`",
                                 "/proc/modules",
                                 "/proc/interrupts",
                                 "`ip neighbour`",
                                 "/proc/mounts or fstab",
                                 "/etc/exports",
                                 "/proc/buddyinfo",
                                 "/proc/net/snmp",
                                 "/proc/net/rpc/nfsd",
                                 "/proc/self/mountstats",
                                 "`sysctl -a`"};

void RunChecks(const Host& host, const std::vector<Check>& checks, Diagnosis& diagnosis) {
  for (const Check& check : checks) {
    std::vector<const char*> lacking;
    for (const Topic topic : check.needs) {
      if (!host.known.contains(topic)) {
        lacking.push_back(kSources.at(static_cast<size_t>(topic)));
      }
    }
    if (lacking.empty()) {
      check.run(host, diagnosis.findings);
    } else {
      diagnosis.unchecked.push_back(
          {check.subject, fmt::format("needs {}", fmt::join(lacking, " and "))});
    }
  }
}

Json OrNull(const auto& value) {
  return value ? Json(*value) : Json();
}

Json OrNull(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json Encode(const Exposure& exposure) {
  Json risks = Json::array();
  for (const Risk& risk : exposure.risks) {
    risks.push_back({{"failure", risk.failure},
                     {"effect", risk.effect},
                     {"order", risk.order},
                     {"patches", OrNull(risk.patches)},
                     {"setting", OrNull(risk.setting)},
                     {"fixed", risk.fixed}});
  }
  return {{"role", exposure.role},
          {"transport", exposure.transport},
          {"link", exposure.link},
          {"mount", exposure.mount != nullptr ? Json(exposure.mount->target) : Json()},
          {"mtu", exposure.mtu},
          {"failure", OrNull(exposure.failure)},
          {"order", exposure.order},
          {"result", exposure.result},
          {"result_if_cache_full", exposure.result_if_cache_full},
          {"free_blocks", OrNull(exposure.free_blocks)},
          {"safe_mtu", exposure.safe_mtu > 0 ? Json(exposure.safe_mtu) : Json()},
          {"fixed", exposure.fixed},
          {"assumed", exposure.assumed},
          {"risks", risks}};
}

void EncodeHost(const Host& host, const std::function<void(const char* list, Json)>& add) {
  const Diagnosis diagnosis = Diagnose(host);
  for (const Finding& finding : diagnosis.findings) {
    add("findings", {{"id", finding.id},
                     {"severity", Name(finding.severity)},
                     {"title", finding.title},
                     {"evidence", finding.evidence},
                     {"advice", finding.advice},
                     {"command", finding.command},
                     {"hosts", finding.hosts}});
  }
  for (const AllocationFailure& failure : host.log.failures) {
    add("allocation_failures", {{"order", OrNull(failure.order)},
                                {"comm", OrNull(failure.comm)},
                                {"path", Name(failure.path)},
                                {"flags", OrNull(failure.flags)},
                                {"caller", OrNull(failure.caller)},
                                {"in_interrupt", failure.in_interrupt},
                                {"logged_by", OrNull(failure.host)}});
  }
  for (const auto& [line, count, hosts] : diagnosis.unknown) {
    add("unknown_messages", {{"line", line}, {"count", count}, {"hosts", hosts}});
  }
  for (const Exposure& exposure : Exposures(host)) {
    add("exposures", Encode(exposure));
  }
  for (const auto& [subject, reason] : diagnosis.unchecked) {
    add("unchecked", {{"subject", subject}, {"reason", reason}});
  }
}

}  // namespace

Diagnosis Diagnose(const Host& host) {
  Diagnosis diagnosis{.unknown = UnknownLines(host.log)};
  for (const std::string& reason : host.unread) {
    diagnosis.unchecked.push_back({"input", reason});
  }
  for (const auto table :
       {FabricChecks, ExposureChecks, MemoryChecks, LogChecks, NfsChecks, NetworkChecks}) {
    RunChecks(host, table(), diagnosis);
  }
  std::ranges::stable_sort(diagnosis.findings, {}, &Finding::severity);
  return diagnosis;
}

std::string_view Name(Severity severity) {
  constexpr std::array kNames = {"error", "warning", "info"};
  return kNames.at(static_cast<size_t>(severity));
}

ExitCode ExitCodeOf(const Host& host, const Diagnosis& diagnosis) {
  if (!diagnosis.findings.empty() && diagnosis.findings.front().severity != Severity::kInfo) {
    return ExitCode::kFinding;
  }
  return host.unread.empty() ? ExitCode::kOk : ExitCode::kInconclusive;
}

std::string ToJson(std::span<const Host> hosts) {
  Json json;
  for (const char* list :
       {"findings", "allocation_failures", "unknown_messages", "exposures", "unchecked"}) {
    json[list] = Json::array();
  }
  uint64_t total = 0;
  for (const Host& host : hosts) {
    EncodeHost(host, [&](const char* list, Json item) {
      if (hosts.size() > 1) {
        item["host"] = host.origin;
      }
      json[list].push_back(std::move(item));
    });
    total += host.log.FailureCount();
  }
  json["allocation_failure_count"] = total;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string LinkTrouble(const Host& host) {
  Diagnosis diagnosis;
  RunChecks(host, FabricChecks(), diagnosis);
  RunChecks(host, LogChecks(), diagnosis);
  std::vector<std::string> troubles;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.severity != Severity::kInfo || finding.id == "no-adapter") {
      troubles.push_back(fmt::format("{} ({})", finding.title, finding.evidence));
    }
  }
  return fmt::format("{}", fmt::join(troubles, "; "));
}

}  // namespace fraglab::doctor

#include "report/diagnosis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/layout.h"
#include "report/legible.h"
#include "util/text.h"

namespace fraglab {
namespace {

Table ExposureTable(const doctor::Host& host) {
  Table table = {{"of", "over", "link", "MTU", "order", "failure", "without order 4"}};
  for (const doctor::Exposure& exposure : Exposures(host)) {
    table.push_back({exposure.mount != nullptr ? exposure.mount->target : "nfsd",
                     exposure.transport, exposure.link, std::to_string(exposure.mtu),
                     std::to_string(exposure.order),
                     exposure.order > doctor::kCostlyOrder && !exposure.failure.empty()
                         ? doctor::FailureName(exposure.failure)
                         : "-",
                     exposure.result});
  }
  return table;
}

// Each once, with the first that can meet it.
Table RiskTable(const doctor::Host& host) {
  std::map<doctor::Risk, std::vector<std::string>> risks;
  for (const doctor::Exposure& exposure : Exposures(host)) {
    for (const doctor::Risk& risk : exposure.risks) {
      risks[risk].push_back(exposure.mount != nullptr ? exposure.mount->target : "nfsd");
    }
  }
  Table table = {{"failure", "of", "effect", "removed by"}};
  for (const auto& [risk, whose] : risks) {
    std::vector<std::string> cures = {risk.setting,
                                      risk.patches.empty() ? "" : "patch " + risk.patches};
    std::erase(cures, "");
    table.push_back({doctor::FailureName(risk.failure),
                     whose[0] + (whose.size() > 1 ? fmt::format(" +{}", whose.size() - 1) : ""),
                     fmt::format("{} once order {} is gone", risk.effect, risk.order),
                     risk.fixed ? "this kernel" : fmt::to_string(fmt::join(cures, "; or "))});
  }
  return table;
}

std::string OnHosts(const std::vector<std::string>& names, const doctor::Host& host) {
  constexpr size_t kMostNamed = 40;
  return PrintableMessage(
      fmt::format("by {} of {} hosts: {}{}", names.size(), host.log.hosts.size(),
                  fmt::join(std::span(names).first(std::min(names.size(), kMostNamed)), ", "),
                  names.size() > kMostNamed ? ", and more that --json names" : ""));
}

}  // namespace

std::string DiagnosisText(const doctor::Host& host, const doctor::Diagnosis& diagnosis) {
  std::string out;
  for (const doctor::Finding& finding : diagnosis.findings) {
    // A command stays on one line, so that it can be pasted.
    out += fmt::format(
        "{}: {} [{}]\n{}{}    $ {}\n\n", Name(finding.severity), OneLine(finding.title), finding.id,
        (finding.hosts.empty() ? ""
                               : Indented("Logged " + OnHosts(finding.hosts, host), 2, kColumns)) +
            Indented("Seen: " + finding.evidence, 2, kColumns),
        Indented(finding.advice, 2, kColumns), PrintableMessage(finding.command));
  }
  if (!diagnosis.unknown.empty()) {
    out += "Not understood\n";
    for (const auto& [line, count, hosts] : diagnosis.unknown) {
      out += fmt::format("{:>7}  {}{}\n", count, PrintableMessage(line),
                         hosts.empty() ? "" : " (" + OnHosts(hosts, host) + ")");
    }
    out += "\n";
  }
  if (const Table table = ExposureTable(host); table.size() > 1) {
    out += "Exposure\n" + Draw(table, kColumns) + "\n";
  }
  if (const Table table = RiskTable(host); table.size() > 1) {
    out += "Known failures that this host can meet\n" + Draw(table, kColumns) + "\n";
  }
  Table unchecked;
  for (const auto& [subject, reason] : diagnosis.unchecked) {
    unchecked.push_back({subject, reason});
  }
  if (!unchecked.empty()) {
    out += "Not checked\n" + Draw(unchecked, kColumns) + "\n";
  }
  const auto count = [&](doctor::Severity severity) {
    return std::ranges::count(diagnosis.findings, severity, &doctor::Finding::severity);
  };
  return out + fmt::format("{}, {}, {} not checked\n",
                           Counted(count(doctor::Severity::kError), "error"),
                           Counted(count(doctor::Severity::kWarning), "warning"), unchecked.size());
}

}  // namespace fraglab

#include "report/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/layout.h"
#include "report/legible.h"
#include "util/text.h"

namespace fraglab {
namespace {

Table ExposureTable(const doctor::Host& host) {
  Table table = {{"of", "over", "link", "MTU", "order", "failure", "if fragmented"}};
  for (const doctor::Exposure& exposure : Exposures(host)) {
    table.push_back(
        {exposure.mount != nullptr ? exposure.mount->target : "nfsd", exposure.transport,
         exposure.link, std::to_string(exposure.mtu), std::to_string(exposure.order),
         exposure.order > doctor::kCostlyOrder ? exposure.failure : "-", exposure.result});
  }
  return table;
}

}  // namespace

std::string DiagnosisText(const doctor::Host& host, const doctor::Diagnosis& diagnosis) {
  std::string out;
  for (const doctor::Finding& finding : diagnosis.findings) {
    // A command stays on one line, so that it can be pasted.
    out +=
        fmt::format("{}: {} [{}]\n{}{}    $ {}\n\n", Name(finding.severity), OneLine(finding.title),
                    finding.id, Indented("Seen: " + finding.evidence, 2, kColumns),
                    Indented(finding.advice, 2, kColumns), PrintableMessage(finding.command));
  }
  if (const Table table = ExposureTable(host); table.size() > 1) {
    out += "Exposure\n" + Draw(table, kColumns) + "\n";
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

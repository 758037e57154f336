#include "report/findings.h"

#include <fmt/format.h>

#include "report/layout.h"
#include "report/legible.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kStepsShown = 30;

std::string LastSteps(const HuntFinding& finding) {
  const std::vector<std::string_view> lines = Lines(finding.violation.steps);
  const size_t first = lines.size() - std::min(lines.size(), kStepsShown);
  std::string text =
      first > 0 ? fmt::format("    ... after {} that run.json has\n", Counted(first, "step")) : "";
  for (size_t i = first; i < lines.size(); ++i) {
    text += fmt::format("    {}\n", Printable(lines[i]));
  }
  return text;
}

}  // namespace

std::string PromiseOf(const HuntFinding& finding) {
  static const std::map<std::string, std::string> promises = {
      {"durable", "What fsync or close acknowledged is on the server, and survives its reset."},
      {"own-writes", "A client reads its own writes."},
      {"close-to-open", "An open sees what was closed or synced before it."},
      {"no-invention", "No byte appears that nobody wrote."},
      {"takes-effect", "A call that reports success took effect."},
      {"no-error", "A call fails only for a cause."},
      {"progress", "Calls return, once the faults have ended."},
      {"kernel-report", "The kernel does not oops or warn."}};
  const auto found = promises.find(finding.violation.rule);
  return found == promises.end() ? "" : found->second;
}

std::vector<std::pair<std::string, std::string>> FactsOf(const HuntFinding& finding) {
  std::vector<std::pair<std::string, std::string>> facts = {
      {"the rule", PromiseOf(finding)},
      {"broken by", finding.violation.text},
      {"expected", finding.violation.expected},
      {"found", finding.violation.found},
      {"seen", fmt::format("in {}, first after {:.0f} s", Counted(finding.sightings, "trial"),
                           finding.first_seen)},
      {"reproduces", finding.replays == 0
                         ? ""
                         : fmt::format("in {} of {}, each in new guests", finding.reproduced,
                                       Counted(finding.replays, "replay"))},
      {"trial", finding.trial},
      {"to repeat it", finding.reproduce}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::string FindingsText(const Run& run, size_t columns) {
  std::string text;
  for (const HuntFinding& finding : run.findings) {
    text += fmt::format("{}{} finding on {}: {}\n", text.empty() ? "" : "\n",
                        finding.known ? "Known" : "New", OneLine(finding.variant),
                        OneLine(finding.signature));
    if (finding.known) {
      continue;
    }
    text += LastSteps(finding);
    for (const auto& [label, value] : FactsOf(finding)) {
      // A command must stay whole, to be pasted.
      text += value == finding.reproduce
                  ? fmt::format("  {}: {}\n", label, OneLine(value))
                  : Indented(fmt::format("{}: {}", label, value), 2, columns);
    }
  }
  return text;
}

}  // namespace fraglab

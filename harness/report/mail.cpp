// A run as plain text for a mailing list.
#include <fmt/format.h>

#include <algorithm>

#include "report/answer.h"
#include "report/evidence.h"
#include "report/files.h"
#include "report/findings.h"
#include "report/formats.h"
#include "report/grid.h"
#include "report/layout.h"
#include "report/legible.h"
#include "report/night_notes.h"
#include "report/phrases.h"
#include "report/tables.h"
#include "result/names.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

constexpr size_t kMailColumns = 72;

std::string Paragraph(std::string_view text, size_t indent = 2) {
  return text.empty() ? "" : "\n" + Indented(text, indent, kMailColumns);
}

// With a backslash before each break, which a shell takes out again between words and within them.
std::string Continued(std::string_view command) {
  const std::string text = OneLine(command);
  std::string out = "  ";
  for (std::string_view rest = text;;) {
    if (rest.size() <= kMailColumns - 3) {
      return out.append(rest) + "\n";
    }
    const size_t space = rest.rfind(' ', kMailColumns - 4);
    const size_t length = space == std::string_view::npos ? kMailColumns - 3 : space + 1;
    out.append(rest.substr(0, length)).append(space == std::string_view::npos ? "\\\n" : "\\\n  ");
    rest.remove_prefix(length);
  }
}

// Cuts what no space could break, between characters.
std::string Folded(std::string_view text) {
  std::string out;
  for (std::string_view line : Lines(text)) {
    for (size_t room = kMailColumns; line.size() > room; room = kMailColumns - 2) {
      while ((line[room] & 0xc0) == 0x80) {
        --room;
      }
      out.append(line.substr(0, room)).append("\n  ");
      line.remove_prefix(room);
    }
    out.append(line).append("\n");
  }
  return out;
}

std::string Example(const Trial& trial) {
  std::string out =
      Paragraph(fmt::format("{}: {}: {}.", trial.id, Name(trial.outcome), trial.reason));
  if (!trial.damage.empty()) {
    const Damage& range = trial.damage.front();
    out += Paragraph(fmt::format("Its first range is {} bytes at {}. {}", range.length,
                                 range.offset, Explain(range.fate)));
    for (const std::string& step : ChainOfCause(trial, range)) {
      out += Indented(step, 4, kMailColumns);
    }
  }
  return out + (trial.reproduce.empty() ? "" : "\n" + Continued(trial.reproduce));
}

std::string ScenarioText(const Run& run, const ScenarioResult& scenario) {
  const std::vector<Tally> tallies = TalliesOf(run, scenario);
  std::string out = fmt::format("{}: {}\n", OneLine(scenario.name), VerdictOf(scenario)) +
                    Paragraph(scenario.description) + Paragraph(scenario.summary) +
                    Paragraph(scenario.IsHunt() ? "" : Significance(tallies));
  if (tallies.empty() || scenario.IsHunt()) {
    return out;
  }
  if (const std::optional<Grid> grid = GridOf(run, scenario)) {
    return out + Paragraph(grid->Legend()) + "\n" + Draw(grid->AsTable(), kMailColumns);
  }
  Table tested;
  for (const auto& [label, value] : WhatWasTested(run, tallies)) {
    tested.push_back({label, value});
  }
  out +=
      "\n" + Draw(tested, kMailColumns) + "\n" +
      Draw(scenario.cases.empty() ? ComparisonTable(tallies) : CasesTable(tallies), kMailColumns);
  for (const Tally& tally : tallies) {
    const auto failed = std::ranges::find_if(
        tally.trials, [](const Trial* trial) { return trial->outcome != Outcome::kClean; });
    out += failed == tally.trials.end() ? "" : Example(**failed);
  }
  return out;
}

}  // namespace

std::string ToMail(const Run& run) {
  const Answer answer = AnswerOf(run);
  std::string out = fmt::format("fraglab run of {}: {}\n\n{}.\n", OneLine(run.started),
                                Standing(ExitCodeOf(run)), answer.headline);
  for (const Sentence& result : answer.results) {
    out += Indented(Plain(result), 2, kMailColumns);
  }
  out += Paragraph(answer.compared);
  for (const VariantResult& variant : run.variants) {
    out += Paragraph(variant.changes.empty() ? "" : variant.name + ": " + variant.changes);
  }
  out += Paragraph(answer.certainty);
  for (const std::string& note : NightNotes(run)) {
    out += Paragraph(note);
  }
  for (const ScenarioResult& scenario : run.scenarios) {
    out += "\n" + ScenarioText(run, scenario);
  }
  if (!run.findings.empty()) {
    out += "\n" + FindingsText(run, kMailColumns);
  }
  if (!run.suites.empty()) {
    out += "\nKUnit and kselftests\n\n" + Draw(SuitesTable(run.suites), kMailColumns);
  }
  return Folded(out);
}

}  // namespace fraglab

#include "report/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "result/names.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Keeps `items` in falling order of rank. Returns whether one had to go.
template <typename T>
bool KeepBest(std::vector<T>& items, T item, size_t limit, const auto& rank) {
  const auto place = std::ranges::upper_bound(items, rank(item), std::greater(), rank);
  items.insert(place, std::move(item));
  if (items.size() <= limit) {
    return false;
  }
  items.pop_back();
  return true;
}

int Rank(const FileSummary& file) {
  if (file.damaged()) {
    return file.listed.empty() ? Finding::kCertain : file.listed.front().score;
  }
  return file.error.empty() ? 0 : 1;
}

// A file's name keeps its spaces, and cannot start a line of its own.
std::string OnOneLine(std::string_view text) {
  std::string line;
  for (const char c : Printable(text)) {
    line += c == '\n' ? "\\x0a" : std::string(1, c);
  }
  return line;
}

std::string FileText(const FileSummary& file, bool scanned) {
  std::string out = fmt::format("{}: {}\n", OnOneLine(file.path), file.Account());
  for (const std::string& text : {file.note, file.error}) {
    out += text.empty() ? "" : "  " + OnOneLine(text) + "\n";
  }
  const auto row = [&](const auto& offset, const auto& length, std::string_view kind,
                       const auto& score, std::string_view remark) {
    const std::string line = fmt::format("{:>15} {:>12}  {:10}{}{}", offset, length, kind,
                                         scanned ? fmt::format("{:>5}  ", score) : "", remark);
    out += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  };
  if (!file.listed.empty()) {
    row("offset", "bytes", "kind", "score", "");
  }
  for (const Finding& finding : file.listed) {
    row(finding.range.offset, finding.range.length, Name(finding.range.kind), finding.score,
        Remark(finding));
  }
  if (file.suspects > file.listed.size()) {
    out += fmt::format("  and {} more, which --json lists\n", file.suspects - file.listed.size());
  }
  return out;
}

}  // namespace

void FileSummary::Resize(uint64_t bytes) {
  size = bytes;
  map = FileMap(static_cast<double>(bytes));
}

void FileSummary::Add(const Finding& finding) {
  if (!finding.suspect()) {
    ++ordinary;
    return;
  }
  ++suspects;
  map.Add(finding.range);
  lost[{finding.range.kind, finding.range.fate}] += finding.range.length;
  KeepBest(listed, finding, kListedRanges, [](const Finding& item) { return item.score; });
}

std::string FileSummary::Account() const {
  if (suspects == 0) {
    return emptied ? "empty" : !error.empty() ? "not checked" : "no damage in " + FormatSize(size);
  }
  uint64_t total = 0;
  std::vector<std::string> parts;
  for (const auto& [key, bytes] : lost) {
    total += bytes;
    parts.push_back(
        fmt::format("{}{}{}", lost.size() > 1 ? FormatSize(bytes) + " " : "", Name(key.first),
                    key.second == Fate::kUnknown ? "" : fmt::format(", {}", Name(key.second))));
  }
  return fmt::format("{} in {} ({})", FormatSize(total), Counted(suspects, "range"),
                     fmt::join(parts, "; "));
}

void FilesSummary::Add(FileSummary file) {
  ++files;
  damaged += file.damaged() ? 1 : 0;
  unreadable += file.error.empty() ? 0 : 1;
  uncompared += file.uncompared ? 1 : 0;
  ordinary += file.ordinary;
  if (!scanned || Rank(file) > 0) {
    unlisted += KeepBest(listed, std::move(file), kListedFiles, Rank) ? 1 : 0;
  }
}

std::string FilesSummary::Conclusion() const {
  std::string text =
      fmt::format("{} of {} {} {}.", damaged, Counted(files, "file"),
                  damaged == 1 || files == 1 ? "is" : "are", scanned ? "suspect" : "damaged");
  if (unreadable > 0) {
    text += fmt::format(" {} could not be checked.", unreadable);
  }
  if (uncompared > 0) {
    text += fmt::format(" {} had no copy to be compared with.", uncompared);
  }
  if (ordinary > 0) {
    text += fmt::format(" --json also lists {} of ordinary zeros.", Counted(ordinary, "run"));
  }
  if (unlisted > 0) {
    text += fmt::format(" Only --json lists the last {}.", Counted(unlisted, "file"));
  }
  return text;
}

std::string_view Explain(Fate fate) {
  constexpr std::array kTexts = {"", "reported: the application got an error",
                                 "silent: lost after a successful fsync or close",
                                 "unsynced: no fsync or close had returned"};
  return kTexts.at(static_cast<size_t>(fate));
}

std::string Remark(const Finding& finding) {
  return finding.reason.empty() ? std::string(Explain(finding.range.fate)) : finding.reason;
}

std::string ToText(const FilesSummary& summary) {
  std::string out;
  for (const FileSummary& file : summary.listed) {
    out += FileText(file, summary.scanned);
  }
  return out + summary.Conclusion() + "\n";
}

}  // namespace fraglab

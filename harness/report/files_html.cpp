// The values that files.html.mustache shows.
#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <set>

#include "report/files.h"
#include "report/page.h"
#include "result/names.h"
#include "util/files.h"
#include "util/text.h"

namespace fraglab {
namespace {

using namespace page;

// "a/.." is left as it is, as "a" may be a link.
std::string Absolute(const fs::path& path) {
  fs::path whole;
  for (const fs::path& part : fs::current_path() / path) {
    whole = part == "." ? whole : whole / part;
  }
  return whole;
}

// Of the kinds of damage that the page lists.
Data KindsView(const FilesSummary& summary) {
  // In the order of DamageKind.
  constexpr std::array kMeanings = {"the file system never stored this range, so it reads as zeros",
                                    "stored, but all zeros; over NFSv3 a hole looks like this too",
                                    "past the end of a file that is too short, or absent",
                                    "older data of this file: a later write was lost",
                                    "this file's data, from another offset",
                                    "another file's data",
                                    "wrong bytes of no known origin"};
  std::set<DamageKind> kinds;
  for (const FileSummary& file : summary.listed) {
    for (const auto& [key, bytes] : file.lost) {
      kinds.insert(key.first);
    }
  }
  return Each(kinds, [&](DamageKind kind) {
    return Fact(Name(kind), kMeanings.at(static_cast<size_t>(kind)));
  });
}

Data FindingView(const Finding& finding) {
  return Object{{"offset", Number(finding.range.offset)},
                {"length", Number(finding.range.length)},
                {"kind", Text(Name(finding.range.kind))},
                {"score", Number(finding.score)},
                {"remark", Text(Remark(finding))}};
}

Data FileView(const FileSummary& file) {
  return Object{{"path", Text(Absolute(file.path))},
                {"account", Text(file.Account())},
                {"note", Text(file.note)},
                {"error", Text(file.error)},
                {"mapped", file.error.empty() && !file.emptied},
                {"size", FormatSize(file.size)},
                {"marks", MapView(file.map.Marks())},
                {"has_ranges", !file.listed.empty()},
                {"ranges", Each(file.listed, FindingView)},
                {"more_ranges", Beyond(file.suspects, file.listed.size())}};
}

}  // namespace

std::string ToHtml(const FilesSummary& summary, const std::string& command) {
  utsname system = {};
  ::uname(&system);
  const bool sure = summary.unreadable == 0 && summary.files > 0;
  return Render("files.html",
                Object{{"tool", summary.scanned ? "scan" : "verify"},
                       {"host", Text(system.nodename)},
                       {"date", fmt::format("{:%F %T} UTC", fmt::gmtime(std::time(nullptr)))},
                       {"directory", Text(fs::current_path().native())},
                       {"command", CommandView(command)},
                       {"damaged", summary.damaged > 0},
                       {"unreadable", summary.unreadable > 0},
                       {"terms", KindsView(summary)},
                       {"scanned", summary.scanned},
                       {"tone", summary.damaged > 0 ? "bad"
                                : sure              ? "good"
                                                    : "unsure"},
                       {"conclusion", Text(summary.Conclusion())},
                       {"files", Each(summary.listed, FileView)}});
}

}  // namespace fraglab

// The values that files.html.mustache shows.
#include "report/files.h"
#include "report/page.h"
#include "result/names.h"
#include "util/text.h"

namespace fraglab {
namespace {

using namespace page;

constexpr const char* kFilesTemplate =
#include "files.html.mustache.inc"
    ;

Data FindingView(const Finding& finding) {
  return Object{{"offset", Number(finding.range.offset)},
                {"length", Number(finding.range.length)},
                {"kind", Text(Name(finding.range.kind))},
                {"score", Number(finding.score)},
                {"remark", Text(Remark(finding))}};
}

Data FileView(const FileSummary& file) {
  return Object{{"path", Text(file.path)},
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

std::string ToHtml(const FilesSummary& summary) {
  const bool sure = summary.unreadable == 0 && summary.files > 0;
  return Render(kFilesTemplate, Object{{"command", summary.scanned ? "scan" : "verify"},
                                       {"scanned", summary.scanned},
                                       {"tone", summary.damaged > 0 ? "bad"
                                                : sure              ? "good"
                                                                    : "unsure"},
                                       {"conclusion", Text(summary.Conclusion())},
                                       {"files", Each(summary.listed, FileView)}});
}

}  // namespace fraglab

#include "report/folder.h"

#include "ownership/runs.h"
#include "report/formats.h"
#include "result/json.h"

namespace fraglab {

void WriteRunJson(const Run& run, const fs::path& folder) {
  ReplaceFile(folder / "run.json", ToJson(run));
}

void WriteReports(const Run& run, const fs::path& folder) {
  RequireReplaceableReports(folder);
  ReplaceFile(folder / "junit.xml", ToJunit(run));
  ReplaceFile(folder / "results.ktap", ToKtap(run));
  ReplaceFile(folder / "report.html", ToHtml(run));
}

}  // namespace fraglab

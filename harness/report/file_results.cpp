#include "report/file_results.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "ownership/ownership.h"
#include "result/names.h"
#include "util/interrupt.h"
#include "util/progress.h"

namespace fraglab {
namespace {

constexpr size_t kPrintSize = 64 << 10;

std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string RangeJson(const Finding& finding, bool scanned) {
  const Damage& range = finding.range;
  const std::string rest =
      scanned ? fmt::format(R"("suspect": {}, "score": {}, "reason": {})", finding.suspect(),
                            finding.score, Quoted(finding.reason))
              : fmt::format(R"("fate": "{}")", Name(range.fate));
  return fmt::format(R"({{"offset": {}, "length": {}, "kind": "{}", {}}})", range.offset,
                     range.length, Name(range.kind), rest);
}

}  // namespace

FileResults::FileResults(const FileOutput& output, bool scanned)
    : output_(output), summary_{.scanned = scanned} {
  if (!output.html.empty()) {
    const fs::path folder = fs::absolute(output.html).parent_path();
    Require(fs::is_directory(folder), "--html: there is no directory " + folder.string());
    RequireReplaceable(output.html, Product::kFilesPage);
  }
  Json(R"({"files": [)");
}

void FileResults::Json(const std::string& text) {
  if (output_.json) {
    unprinted_ += text;
  }
  if (unprinted_.size() >= kPrintSize) {
    Print(std::exchange(unprinted_, {}));
  }
}

void FileResults::Check(const fs::path& path,
                        const std::function<void(FileSummary&, const FindingSink&)>& check) {
  Json(fmt::format("{}\n  {{\"path\": {}, \"damage\": [", summary_.files > 0 ? "," : "",
                   Quoted(path)));
  FileSummary file{.path = path};
  try {
    check(file, [&](const Finding& finding) {
      if (output_.json) {
        Json((file.suspects + file.ordinary > 0 ? ",\n    " : "\n    ") +
             RangeJson(finding, summary_.scanned));
      }
      file.Add(finding);
    });
  } catch (const std::runtime_error& error) {
    ThrowIfInterrupted();
    file.error = error.what();
  }
  Json(fmt::format(R"(], "size": {}, "{}": {})", file.size,
                   summary_.scanned ? "suspect" : "damaged", file.damaged()));
  Json(file.note.empty() ? "" : ", \"note\": " + Quoted(file.note));
  Json(file.error.empty() ? "}" : ", \"error\": " + Quoted(file.error) + "}");
  summary_.Add(std::move(file));
}

void FileResults::Trouble(const fs::path& path, const std::string& error) {
  Check(path, [&](FileSummary& file, const FindingSink&) { file.error = error; });
}

const FilesSummary& FileResults::Finish() {
  Print(output_.json ? unprinted_ + "\n]}\n" : ToText(summary_));
  if (!output_.html.empty()) {
    ReplaceOurs(output_.html, Product::kFilesPage, ToHtml(summary_, output_.command));
  }
  return summary_;
}

}  // namespace fraglab

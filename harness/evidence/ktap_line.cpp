#include "evidence/ktap_line.h"

#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

using Kind = KtapLine::Kind;
using Status = KtapCase::Status;

// `rest` is what follows the number.
void ParseResult(bool ok, const std::string& rest, KtapLine& line) {
  // KUnit prints a parameter's description as it is, so "case #3" has no directive.
  static const RE2 directive(R"((.*?)\s#(?:\s+|$|((?i:skip)))(.*))", RE2::Latin1);
  static const RE2 skipped(R"((?i)^(?:skip|xfail))", RE2::Latin1);
  static const RE2 to_do(R"((?i)^todo\b)", RE2::Latin1);
  std::string name = rest;
  std::string keyword;
  std::string data;
  FullMatch(rest, directive, &name, &keyword, &data);
  line.kind = Kind::kResult;
  line.text = keyword + data;
  line.name = Trim(std::string_view(name).substr(name.starts_with(" - ") ? 3 : 0));
  if (line.name.empty()) {
    line.name = std::to_string(line.number);
  }
  if (PartialMatch(line.text, skipped) || (!ok && PartialMatch(line.text, to_do))) {
    line.status = Status::kSkip;
  } else {
    line.status = ok ? Status::kPass : Status::kFail;
  }
}

}  // namespace

KtapLine ParseKtapLine(std::string_view line) {
  // A byte order mark, printk's time and caller, and the nesting. Latin-1 lets any byte through.
  static const RE2 prefix(
      R"((?:\xef\xbb\xbf)?(?:\[ *\d+\.\d+\](?:\[ *[TC]\d+\])? ?)?((?:[ \t]|# )*))", RE2::Latin1);
  static const RE2 version(R"(K?TAP version \d+)");
  static const RE2 subtest(R"((?:Subtest: |(selftests: ))(.*))", RE2::Latin1);
  static const RE2 plan(R"(1\.\.(\d+)(?:\s*#.*)?)", RE2::Latin1);
  static const RE2 result(R"((ok|not ok) (\d+)(\s.*)?)", RE2::Latin1);

  re2::StringPiece body = PieceOf(line);
  std::string nesting;
  RE2::Consume(&body, prefix, &nesting);
  KtapLine parsed{.depth = static_cast<int>(nesting.size()),
                  .commented = nesting.find('#') != std::string::npos,
                  .text = std::string(Trim({body.data(), body.size()}))};
  std::string first;
  std::string rest;
  if (FullMatch(parsed.text, version)) {
    parsed.kind = Kind::kVersion;
  } else if (FullMatch(parsed.text, plan, &parsed.number)) {
    parsed.kind = Kind::kPlan;
  } else if (FullMatch(parsed.text, result, &first, &parsed.number, &rest)) {
    ParseResult(first == "ok", rest, parsed);
  } else if (parsed.commented && FullMatch(parsed.text, subtest, &first, &rest)) {
    parsed.kind = Kind::kSubtest;
    parsed.name = first + rest;
    // KUnit's is a comment within the level; kselftest's comes from the runner's own prefix.
    parsed.depth -= first.empty() ? 2 : 0;
  } else if (parsed.text.starts_with("Bail out!")) {
    parsed.kind = Kind::kBailOut;
  }
  return parsed;
}

}  // namespace fraglab

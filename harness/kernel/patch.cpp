#include "kernel/patch.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "kernel/tools.h"
#include "unpack/unpack.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// "hunk 2 of FILE (@@ ... @@)", for the hunk that starts at `old_line`.
std::string NameHunk(const Patch& patch, const std::string& file, int old_line) {
  bool in_file = false;
  int number = 0;
  for (const std::string_view view : Lines(patch.text)) {
    const std::string line(view);
    std::string name;
    int start = 0;
    if (PartialMatch(line, R"(^--- (\S+))", &name)) {
      in_file = name == file || name.ends_with("/" + file);
      number = 0;
    } else if (PartialMatch(line, R"(^@@ -(\d+))", &start)) {
      ++number;
      if (in_file && start == old_line) {
        return fmt::format("hunk {} of {} ({})", number, file, line);
      }
    }
  }
  return fmt::format("the hunk at line {} of {}", old_line, file);
}

}  // namespace

// A file whose first line ends in CRLF was converted as a whole. In any other,
// a CR is part of what the patch changes.
std::string ReadPatchText(const fs::path& path) {
  constexpr size_t kLargestPatch = 256 << 20;
  const ByteSource next =
      Decompressed(BytesOf(Open(path, O_RDONLY, ExitCode::kBadInput), path), path);
  std::string text;
  for (std::string_view bytes = next(); !bytes.empty(); bytes = next()) {
    Require(text.append(bytes).size() <= kLargestPatch,
            fmt::format("{} is over {}", path.string(), FormatSize(kLargestPatch)));
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw BadInput(path.string() + " is UTF-16: save it as UTF-8");
  }
  text = WithoutBom(text);
  if (text.find('\r') != std::string::npos && text.find("\r\n") + 1 == text.find('\n')) {
    RE2::GlobalReplace(&text, "\r\n", "\n");
  }
  return text;
}

bool HasDiff(const std::string& text) {
  static const RE2 header(R"((?m)^(diff --git|\+\+\+) )", RE2::Latin1);
  return PartialMatch(text, header);
}

std::string PatchId(const Patch& patch) {
  const std::string printed = Check(Tool({"git", "patch-id", "--stable"}, "/"), patch.text);
  return printed.substr(0, printed.find(' '));
}

std::string ExplainRejection(const Patch& patch, const std::string& complaints) {
  std::string message = patch.path.string() + " does not apply:";
  for (const std::string_view view : Lines(complaints)) {
    std::string line(view);
    std::string file;
    int old_line = 0;
    if (FullMatch(line, R"(error: patch failed: (.*):(\d+))", &file, &old_line)) {
      message += "\n  " + NameHunk(patch, file, old_line) + " does not match the source";
    } else if (!line.ends_with(": patch does not apply")) {
      RE2::Replace(&line, "^(error|fatal): ", "");
      RE2::Replace(&line, R"( in index$| \(allow with .*)", "");
      message += "\n  " + line;
    }
  }
  return message;
}

}  // namespace fraglab

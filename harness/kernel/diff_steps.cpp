#include "kernel/diff_steps.h"

#include <set>
#include <string>
#include <utility>

#include "util/error.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// What a patch does to one file.
struct FileDiff {
  std::string_view first_line;
  bool new_commit = false;  // a commit's header stands before it
  bool has_names = false;   // its "---" and "+++" lines are behind us
  std::string source;       // empty if it builds on no earlier diff
  std::string result;
};

// "b/net/x.c\t2010-08-24" is "net/x.c".
std::string DiffPath(std::string_view name) {
  std::string path(name.substr(0, name.find('\t')));
  std::erase(path, '"');
  return path == "/dev/null" ? "" : path.substr(path.find('/') + 1);
}

// Returns the index of its last line. A hunk's own lines may look like any header.
size_t SkipHunk(const std::vector<std::string_view>& lines, size_t at) {
  static const RE2 header(R"(^@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@)");
  std::string old_count;
  std::string new_count;
  if (!PartialMatch(lines[at], header, &old_count, &new_count)) {
    return at;
  }
  int before = old_count.empty() ? 1 : std::stoi(old_count);
  int after = new_count.empty() ? 1 : std::stoi(new_count);
  while ((before > 0 || after > 0) && at + 1 < lines.size()) {
    const std::string_view line = lines[++at];
    before -= line.starts_with('+') || line.starts_with('\\') ? 0 : 1;
    after -= line.starts_with('-') || line.starts_with('\\') ? 0 : 1;
  }
  return at;
}

std::vector<FileDiff> FileDiffs(std::string_view patch, const std::string& name) {
  const std::vector<std::string_view> lines = Lines(patch);
  std::vector<FileDiff> diffs;
  bool new_commit = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    if (line.starts_with("diff --git ")) {
      const std::string path = DiffPath(line.substr(line.rfind(' ') + 1));
      diffs.push_back({line, std::exchange(new_commit, false), false, path, path});
    } else if (line.starts_with("--- ") && i + 1 < lines.size() &&
               lines[i + 1].starts_with("+++ ")) {
      const std::string result = DiffPath(lines[++i].substr(4));
      const std::string path = result.empty() ? DiffPath(line.substr(4)) : result;
      if (diffs.empty() || diffs.back().has_names || new_commit) {
        diffs.push_back({line, std::exchange(new_commit, false), true, path, path});
      }
      diffs.back().has_names = true;
    } else if (line.starts_with("@@ ")) {
      i = SkipHunk(lines, i);
    } else if (i > 0 && ((line == "***************" && lines[i - 1].starts_with("--- ")) ||
                         (!diffs.empty() && !new_commit && Trim(line).starts_with("@@ -") &&
                          Trim(lines[i - 1]).starts_with("+++ ")))) {
      throw BadInput(name + " has a context diff or an indented one: make it again with `diff -u`");
    } else if (line.starts_with("Subject: ") || line.starts_with("commit ")) {
      new_commit = true;
    } else if (!diffs.empty() && line.starts_with("rename from ")) {
      diffs.back().source = DiffPath("a/" + std::string(line.substr(12)));
    } else if (!diffs.empty() && (line.starts_with("copy from ") || line.starts_with("new file"))) {
      diffs.back().source.clear();
    }
  }
  return diffs;
}

}  // namespace

std::vector<std::string_view> StepsOf(std::string_view patch, const std::string& name) {
  std::vector<std::string_view> steps;
  std::set<std::string> changed;
  for (const FileDiff& diff : FileDiffs(patch, name)) {
    if (!changed.empty() && (diff.new_commit || changed.contains(diff.source))) {
      steps.push_back(patch.substr(0, diff.first_line.data() - patch.data()));
      patch.remove_prefix(steps.back().size());
      changed.clear();
    }
    changed.insert(diff.result);
  }
  steps.push_back(patch);
  return steps;
}

}  // namespace fraglab

// Types each walk-through's commands into one shell, and compares what they print with the page.

#include <fmt/format.h>

#include "tests/e2e/fraglab.h"
#include "tests/util/manual.h"

namespace fraglab {
namespace {

struct Typed {
  std::string command;
  bool in_guest = false;
  std::string shown;
};

std::vector<Typed> CommandsIn(const std::string& page) {
  std::vector<Typed> typed;
  for (const std::string& block : AllMatches(page, "(?s)```console\n(.*?)```")) {
    for (const std::string_view line : Lines(block)) {
      std::string prompt;
      if (std::string command; FullMatch(line, R"((\$|client:/#) (.*))", &prompt, &command)) {
        typed.push_back({command, prompt != "$"});
      } else {
        typed.back().shown.append(line).append("\n");
      }
    }
  }
  return typed;
}

// Each command's output follows a line "@@", and its status a line "@=". The guest's commands are
// the input of the `fraglab shell` before them.
std::string ScriptOf(const std::vector<Typed>& typed) {
  std::string script = "exec 2>&1\n";
  for (size_t i = 0; i < typed.size(); ++i) {
    const bool guest_follows = i + 1 < typed.size() && typed[i + 1].in_guest;
    const std::string& command = typed[i].command;
    script +=
        guest_follows && !typed[i].in_guest
            ? fmt::format("echo @@; {} <<'END'\nexec 2>&1; echo @=0\n", command)
            : fmt::format("echo @@; (exit $status); {}; status=$?; echo @=$status\n", command);
    script += typed[i].in_guest && !guest_follows ? "END\n" : "";
  }
  return script;
}

// Spacing and measured figures may differ, and "..." is any text. Counts of trials, files and
// nights, and exit codes, are single digits and must be as shown.
std::string PatternOf(const std::string& shown) {
  std::string pattern = "(?s)";
  for (const std::string_view word : Words(shown)) {
    std::string part = RE2::QuoteMeta(PieceOf(word));
    RE2::GlobalReplace(&part, R"(\d(\d|\\\.\d)+)", R"([\\d.]+)");
    pattern += word == "..." ? ".*" : R"(\s*)" + part;
  }
  return pattern + R"(\s*)";
}

class WalkThrough : public FraglabTest, public testing::WithParamInterface<const char*> {};

TEST_P(WalkThrough, PrintsWhatThePageShows) {
  const std::string page = ReadFile(DataDir() / "docs" / GetParam());
  const fs::path checkout = dir() / "checkout";
  fs::create_directory(checkout);
  fs::create_symlink(fs::path(FRAGLAB).parent_path(), checkout / "build");
  for (const char* name : {"patches", "scripts"}) {
    fs::create_symlink(DataDir() / name, checkout / name);
  }
  // A file to save has its name in its first line.
  for (const std::string& file : AllMatches(page, "(?s)```toml\n(.*?)```")) {
    WriteFile(checkout / Words(file).at(1), file);
  }
  const std::vector<Typed> typed = CommandsIn(page);
  ASSERT_FALSE(typed.empty());
  const std::string printed = Capture({{"bash", "-c", ScriptOf(typed)}, checkout}).out;
  const std::vector<std::string> outputs = AllMatches(printed, R"((?s)@@\n(.*?@=\d+)\n)");
  ASSERT_EQ(outputs.size(),
            std::ranges::count_if(typed, [](const Typed& one) { return one.command != "exit"; }))
      << printed;
  for (size_t i = 0; i < outputs.size(); ++i) {
    // A command whose output is not shown must succeed.
    const std::string& shown = typed[i].shown;
    EXPECT_TRUE(FullMatch(outputs[i], shown.empty() ? "(?s).*@=0" : PatternOf(shown) + R"(@=\d+)"))
        << typed[i].command << "\nshown:\n"
        << shown << "printed:\n"
        << outputs[i];
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, WalkThrough,
                         testing::Values("test-a-patch.md", "set-up-a-night.md",
                                         "review-a-report.md", "files-with-holes.md"));

}  // namespace
}  // namespace fraglab

#include "kernel/tools.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "util/paths.h"

namespace fraglab {
namespace {

std::string SearchPath() {
  const char* path = std::getenv("PATH");
  return std::string(path != nullptr ? path : "/usr/bin:/bin") + ":/usr/sbin:/sbin";
}

std::optional<fs::path> Find(const std::string& name) {
  std::istringstream folders(SearchPath());
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path program = fs::path(folder) / name;
    if (program.is_absolute() && ::access(program.c_str(), X_OK) == 0 &&
        fs::is_regular_file(program)) {
      return program;
    }
  }
  return std::nullopt;
}

}  // namespace

Command Tool(std::vector<std::string> argv, const fs::path& cwd) {
  argv[0] = Find(argv[0]).value_or(argv[0]);
  Command command{.argv = std::move(argv), .cwd = cwd};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    command.env[std::string(text.substr(0, text.find('=')))] = std::nullopt;
  }
  command.env.erase("TMPDIR");
  command.env["PATH"] = SearchPath();
  // Messages are parsed, and ccache hashes the locale.
  command.env["LANG"] = "C.UTF-8";
  return command;
}

void RequireTools() {
  std::vector<std::string> missing;
  for (const char* name :
       {"bc", "bison", "ccache", "depmod", "flex", "gcc", "git", "ld", "make", "rsync", "tar"}) {
    if (!Find(name)) {
      missing.emplace_back(name);
    }
  }
  if (!missing.empty()) {
    throw HarnessError(fmt::format("cannot build kernels without {}: {}", fmt::join(missing, ", "),
                                   SetupAdvice()));
  }
}

std::string SetupAdvice() {
  return fmt::format("`{}` installs what is missing",
                     ShellWords({DataDir() / "scripts/setup", "run"}));
}

std::string ToolchainVersion() {
  return Check(Tool({"gcc", "--version"})) + Check(Tool({"ld", "--version"}));
}

}  // namespace fraglab

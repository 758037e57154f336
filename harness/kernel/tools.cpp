#include "kernel/tools.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "util/paths.h"
#include "util/progress.h"
#include "util/text.h"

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
  Command setup{{DataDir() / "scripts/setup", "--check", "run"}};
  if (!Environment("LLVM").empty() &&
      Environment("LLVM").find_first_of("-/") == std::string::npos) {
    setup.argv.emplace_back("llvm");
  }
  if (const Output output = Capture(setup); output.status != 0) {
    throw HarnessError(Continued(output.err));
  }
}

fs::path FetchWith(const std::vector<std::string>& argv) {
  const TempDir scratch;
  const Fd out = Open(scratch.path() / "out", O_WRONLY | O_CREAT);
  const Fd err = Open(scratch.path() / "err", O_WRONLY | O_CREAT);
  Process script({.argv = argv,
                  .env = {{"XDG_CACHE_HOME", CacheDir().parent_path()}},
                  .stdout_fd = out.get(),
                  .stderr_fd = err.get()});
  size_t told = 0;
  const auto tell = [&](const std::string& text) {
    for (size_t end = 0; (end = text.find('\n', told)) != std::string::npos; told = end + 1) {
      Say(text.substr(told, end - told));
    }
  };
  while (!script.WaitFor(Seconds(1))) {
    tell(ReadFile(scratch.path() / "err"));
  }
  const std::string text = ReadFile(scratch.path() / "err");
  if (script.Wait() != 0) {
    throw script.Wait() == 2 ? BadInput(Continued(text)) : HarnessError(Continued(text));
  }
  tell(text);
  return Trim(ReadFile(scratch.path() / "out"));
}

fs::path DebianPackages(const fs::path& data_dir, const std::vector<std::string>& names) {
  std::vector<std::string> argv = {data_dir / "scripts/packages", "amd64"};
  argv.insert(argv.end(), names.begin(), names.end());
  return FetchWith(argv);
}

}  // namespace fraglab

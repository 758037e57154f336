#include "kernel/kbuild.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernel/cache.h"
#include "kernel/cache_limit.h"
#include "kernel/tools.h"
#include "util/paths.h"
#include "util/progress.h"
#include "util/regex.h"
#include "util/resources.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kLinesShown = 15;

// The first lines that match or, if none does, the last lines of all.
std::vector<std::string_view> Excerpt(std::string_view output, const RE2& pattern) {
  const std::vector<std::string_view> lines = Lines(output);
  std::vector<std::string_view> shown;
  for (const std::string_view line : lines) {
    if (shown.size() < kLinesShown && PartialMatch(line, pattern)) {
      shown.push_back(line);
    }
  }
  if (shown.empty()) {
    shown.assign(lines.end() - std::ptrdiff_t(std::min(lines.size(), kLinesShown)), lines.end());
  }
  return shown;
}

}  // namespace

Kbuild::Kbuild(fs::path tree, fs::path log, std::string subject, std::vector<std::string> variables)
    : tree_(std::move(tree)),
      log_(std::move(log)),
      subject_(std::move(subject)),
      variables_(std::move(variables)) {
  fs::create_directories(log_.parent_path());
  log_fd_ = Open(log_, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
}

void Kbuild::Make(const std::vector<std::string>& arguments) const {
  // WERROR is objtool's, which is older than many a host's compiler.
  std::vector<std::string> argv = {"make", fmt::format("-j{}", UsableCores()),
                                   fmt::format("O={}", kBuildDir), "LOCALVERSION=", "WERROR=0"};
  argv.insert(argv.end(), variables_.begin(), variables_.end());
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  Run(argv);
}

void Kbuild::Run(const std::vector<std::string>& argv) const {
  Command command = Tool(argv, tree_);
  // Otherwise each miss runs the preprocessor twice.
  command.env["CCACHE_DEPEND"] = "1";
  command.env["CCACHE_DIR"] = CacheDir() / "ccache";
  command.env["CCACHE_MAXSIZE"] = fmt::format("{}Ki", CacheLimit() / 4 >> 10);
  command.env["CCACHE_INODECACHE"] = "1";
  command.env["CCACHE_NOHASHDIR"] = "1";
  command.env["KBUILD_BUILD_TIMESTAMP"] = "1970-01-01";
  command.env["KBUILD_BUILD_USER"] = "fraglab";
  command.env["KBUILD_BUILD_HOST"] = "fraglab";
  command.env["KBUILD_BUILD_VERSION"] = "1";
  command.stdout_fd = command.stderr_fd = log_fd_.get();

  const std::string line = fmt::format("(cd {} && {})", ShellWords({tree_}), ShellWords(argv));
  SayVerbose(line);
  WriteAll(log_fd_.get(), line + "\n", log_);
  const uintmax_t start = fs::file_size(log_);
  const int status = Process(command).Wait();
  if (status > 128) {
    throw HarnessError(fmt::format("signal {} ended the build of {}. The log is {}", status - 128,
                                   subject_, log_.string()));
  }
  if (status != 0) {
    // A full disk keeps its own message out of the log.
    RequireSpace(uint64_t{64} << 20, "building " + subject_);
    throw ExplainBuildFailure(subject_, ReadFile(log_).substr(start), log_);
  }
}

Error ExplainBuildFailure(const std::string& subject, std::string_view output,
                          const fs::path& log) {
  static const RE2 host_fault(
      "No space left on device|Disk quota exceeded|Killed signal|out of memory allocating|"
      R"(: (command )?not found|make\S*: \S+: Permission denied|)"
      R"(\] Error 127|\] Killed|(gelf|libelf|openssl/\w+)\.h: No such)");
  static const RE2 error(R"((?i)\berror\b[: ]|undefined reference|multiple definition|\*\*\*)");
  const bool host = PartialMatch(output, host_fault);
  return {host ? ExitCode::kHarnessError : ExitCode::kBadInput,
          fmt::format("{} does not build{}:\n  {}\n  The whole log is {}", subject,
                      host ? ", because this host lacks disk space, memory or a tool" : "",
                      fmt::join(Excerpt(output, host ? host_fault : error), "\n  "), log.string())};
}

}  // namespace fraglab

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <csignal>

#include "hosttools/commands.h"
#include "integrity/writer.h"
#include "ownership/ownership.h"
#include "report/legible.h"
#include "report/phrases.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

dev_t DeviceOf(const fs::path& file) {
  struct stat status {};
  if (::stat(file.parent_path().c_str(), &status) != 0) {
    throw SystemError("cannot write " + file.string(), ExitCode::kBadInput);
  }
  return status.st_dev;
}

void CheckJournal(const WriteCommandOptions& options) {
  const fs::path journal = fs::weakly_canonical(fs::absolute(options.journal));
  const fs::path file = fs::weakly_canonical(fs::absolute(options.file));
  if (journal == file) {
    throw BadInput("the journal cannot be the file itself");
  }
  if (DeviceOf(journal) == DeviceOf(file)) {
    Say("the journal is on the file system under test, and may be lost along with the data");
  }
}

std::string ResultText(const WriteCommandOptions& options, const WriteResult& result) {
  return fmt::format("{}: {}, seed {}\n  write: {}; fsync: {}; close: {}\n{}",
                     OneLine(options.file.string()), FormatSize(options.plan.file.size),
                     options.plan.file.seed, Describe(result.write),
                     result.fsync.empty() ? "not called" : result.fsync, result.close,
                     result.stopped ? "  stopped at the first error\n" : "");
}

}  // namespace

ExitCode WriteCommand(const WriteCommandOptions& options, bool json) {
  const FileSpec& file = options.plan.file;
  options.plan.Validate();
  if (!options.journal.empty()) {
    CheckJournal(options);
  } else if (file.size < kHeaderSize) {
    Say("a file of less than 64 bytes has no header, so verify will need --seed and --size");
  }
  RequireOverwritable(options.file, options.journal, options.force);
  // A file size limit is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  const WriteResult result = WritePattern(options.file, options.plan, {.journal = options.journal});
  const nlohmann::ordered_json document = {
      {"path", options.file.string()}, {"size", file.size},     {"seed", file.seed},
      {"write", result.write},         {"fsync", result.fsync}, {"close", result.close},
      {"stopped", result.stopped}};
  Print(json ? document.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + "\n"
             : ResultText(options, result));
  return result.failed ? ExitCode::kFinding : ExitCode::kOk;
}

}  // namespace fraglab

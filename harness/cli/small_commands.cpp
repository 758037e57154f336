// The commands that boot nothing.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/commands.h"
#include "kernel/cache_limit.h"
#include "report/folder.h"
#include "report/formats.h"
#include "result/json.h"
#include "scenario/load.h"
#include "util/paths.h"
#include "util/progress.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {

ExitCode ListCommand(bool json) {
  nlohmann::json scenarios = nlohmann::json::array();
  std::string table;
  for (const std::string& name : ScenarioNames()) {
    const std::string description = LoadScenario(name).description;
    scenarios.push_back({{"name", name}, {"description", description}});
    table += fmt::format("{:<19} {}\n", name, description);
  }
  Print(json ? nlohmann::json{{"scenarios", scenarios}}.dump(2) + "\n" : Printable(table));
  return ExitCode::kOk;
}

ExitCode ReportCommand(const ReportOptions& options, bool json) {
  const auto& [run_dir, text, kcidb_origin] = options;
  const Run run = LoadRun(run_dir);
  if (!text && kcidb_origin.empty()) {
    WriteReports(run, run_dir);
    return Conclude(run, run_dir, json);
  }
  Print(text ? ToMail(run) : ToKcidb(run, kcidb_origin));
  return ExitCodeOf(run);
}

ExitCode CleanCommand(const CleanOptions& options, bool json) {
  if (options.dry_run) {
    const std::map<std::string, uint64_t> usage = CacheUsage();
    std::string table;
    uint64_t total = 0;
    for (const auto& [kind, bytes] : usage) {
      table += fmt::format("{:>10}  {}\n", FormatSize(bytes), kind);
      total += bytes;
    }
    table += fmt::format("{:>10}  in {}, whose limit is {}\n", FormatSize(total),
                         CacheDir().string(), FormatSize(CacheLimit()));
    const nlohmann::json facts = {{"bytes", total}, {"limit", CacheLimit()}, {"holds", usage}};
    Print(json ? facts.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"
               : Printable(table));
    return ExitCode::kOk;
  }
  const uint64_t freed = CleanCache();
  if (std::ranges::any_of(fs::directory_iterator(CacheDir()),
                          [](const fs::path& left) { return left.filename() != "lock"; })) {
    Say(fmt::format("{} still holds files that fraglab did not make", CacheDir().string()));
  }
  Print(json ? nlohmann::json{{"freed_bytes", freed}}.dump(2) + "\n"
             : fmt::format("freed {}\n", FormatSize(freed)));
  return ExitCode::kOk;
}

}  // namespace fraglab

#pragma once

#include "cli/options.h"

namespace fraglab {

ExitCode RunCommand(const RunOptions& options);
ExitCode ShellCommand(ShellOptions options);
ExitCode NightlyCommand(const NightlyOptions& options);
ExitCode MergeCommand(const std::vector<fs::path>& shards, const fs::path& out, bool json);
ExitCode HistoryCommand(const fs::path& dir, size_t keep, bool json);
// Its codes are those of `git bisect run`.
ExitCode BisectCommand(BisectOptions options);
ExitCode ListCommand(bool json);
ExitCode ReportCommand(const fs::path& run_dir, bool json, bool text,
                       const std::string& kcidb_origin);
ExitCode WriteCommand(const WriteCommandOptions& options, bool json);
ExitCode VerifyCommand(const VerifyOptions& options);
ExitCode ScanCommand(const ScanOptions& options);
ExitCode DoctorCommand(const DoctorOptions& options);
ExitCode CleanCommand(bool json);

}  // namespace fraglab

#pragma once

#include "cli/options.h"

namespace fraglab {

// Says where the report is, prints the run's closing table or its JSON, and returns its exit code.
ExitCode Conclude(const Run& run, const fs::path& run_dir, bool json);

// Checks the plan as far as needs no build or download, and prints what it would build and run.
ExitCode DryRun(const Plan& plan, bool json);

ExitCode RunCommand(const RunOptions& options);
ExitCode ShellCommand(ShellOptions options);
ExitCode NightlyCommand(const NightlyOptions& options);
ExitCode HuntCommand(HuntOptions options);
// Builds and runs a named plan, and keeps the index of its nights in `session.results`.
ExitCode RunNight(const Plan& plan, const Session& session, bool dry_run, bool build_only = false);
ExitCode MergeCommand(const MergeOptions& options, bool json);
ExitCode HistoryCommand(const HistoryOptions& options, bool json);
// Its codes are those of `git bisect run`.
ExitCode BisectCommand(BisectOptions options);
ExitCode CheckCommand(const CheckOptions& options, bool json);
ExitCode ListCommand(bool json);
ExitCode ReportCommand(const ReportOptions& options, bool json);
ExitCode CleanCommand(const CleanOptions& options, bool json);

}  // namespace fraglab

#include "cli/declare.h"

#include "cli/commands.h"
#include "scenario/keys.h"
#include "util/process.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

// A repeatable option that takes one value each time, and leaves positional arguments alone.
void AddList(CLI::App& command, const std::string& name, std::vector<std::string>& values,
             const std::string& type, const std::string& help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void AddDryRun(CLI::App& command, bool& dry_run) {
  command.add_flag("--dry-run", dry_run, "Check and list what would be built and run, and stop");
}

void AddVmOptions(CLI::App& command, VmOptions& vm) {
  command.add_option("--accel", vm.accelerator, "auto takes KVM if a guest boots sooner with it")
      ->check(CLI::IsMember({"auto", "kvm", "tcg"}));
  command
      .add_option("--cpus", vm.cpus, "vCPUs of each guest (default: 1, or 2 for a debug kernel)")
      ->check(CLI::Range(1U, VmOptions::kMostCpus));
  command.add_option("--append", vm.append, "More for the guests' kernel command line")
      ->type_name("TEXT")
      ->check(AppendProblem);
  command.add_flag_callback(
      "-v,--verbose", [] { SetVerbose(true); }, "Print QEMU command lines that can be pasted");
}

void AddComparison(CLI::App& command, KernelRequest& kernels) {
  command
      .add_option_function<std::string>(
          "--series", [&](const std::string& dir) { kernels.fix_series = dir; },
          "Patches that replace the fix series")
      ->type_name("DIR|MBOX");
  command
      .add_option_function<std::string>(
          "--against", [&](const std::string& dir) { kernels.against = dir; },
          "Patches that are the baseline in the place of stock, such as an earlier version")
      ->type_name("DIR|MBOX");
  command
      .add_option("--baseline", kernels.baseline,
                  "Compare this commit of --kernel, as stock, with its files as they are")
      ->type_name("REV")
      // From a variable that is not set, it would test the fix series instead.
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; })
      ->excludes("--series", "--against");
  command.add_option("--kconfig", kernels.kconfig, "More config options; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void AddSuiteOptions(CLI::App& command, SuiteOptions& suites, const std::string& usual) {
  command.add_flag_function(
      "--suites,!--no-suites", [&](int64_t count) { suites.wanted = count > 0; },
      "Run KUnit and the kselftests (default: " + usual + ")");
  AddList(command, "--suite", suites.names, "NAME",
          "Run this suite and no other; repeat it for more");
}

void AddGuestOptions(CLI::App& command, GuestOptions& guests) {
  MachineOptions& options = guests.machines;
  command
      .add_option("--kernel", options.kernels.source, "The kernel source; a directory is only read")
      ->type_name("DIR[@REF]|TARBALL|BASE")
      ->capture_default_str();
  AddComparison(command, options.kernels);
  command.add_flag("--debug", options.kernels.debug,
                   "Build with KASAN, lockdep, kmemleak and DEBUG_ATOMIC_SLEEP; use two vCPUs");
  AddList(command, "--set", guests.overrides, "KEY=VALUE", "Override a key of the scenario");
  command.add_option("--case", guests.case_name, "Only this case of the scenario")
      ->type_name("NAME");
  for (const auto& [key, type, help] :
       {std::tuple{"share", "DIR[:GUEST_PATH]",
                   "A copy of this directory in the guests; may be repeated"},
        {"package", "NAME",
         "A Debian package in the guests, with its dependencies; may be repeated"}}) {
    const auto add = [&guests,
                      setting = std::string(key) + "="](const std::vector<std::string>& values) {
      for (const std::string& value : values) {
        guests.overrides.push_back(setting + value);
      }
    };
    command.add_option_function<std::vector<std::string>>(std::string("--") + key, add, help)
        ->type_name(type)
        ->allow_extra_args(false);
  }
  AddVmOptions(command, options.vm);
}

void AddFresh(CLI::App& command, bool& fresh) {
  command.add_flag("--fresh", fresh, "Boot every guest, and restore none from a snapshot");
}

void AddSession(CLI::App& command, Session& session, const std::string& usual_folder) {
  command.add_option("--seed", session.seed, "The first trial's seed (default: random)")
      ->check(CLI::NonNegativeNumber.description(""));
  command
      .add_option("-j,--jobs", session.jobs,
                  "Trials that run at once (default: as cores and memory allow)")
      ->check(CLI::Range(1, 256));
  command
      .add_option("--out", session.out,
                  "The run directory (default: a new one, " + usual_folder + ")")
      ->type_name("DIR");
}

void AddRunOptions(CLI::App& command, RunOptions& options) {
  command.add_option("scenario", options.scenarios,
                     "Names or TOML files; with none, the suites and the default scenarios. After "
                     "'--', a command to run in the client as their workload");
  AddGuestOptions(command, options.guests);
  AddList(command, "--variant", options.guests.machines.kernels.variants, "NAME",
          "A variant to run; repeat it for more (default: stock, patched and any that a scenario "
          "expects something of)");
  command
      .add_option("--trials", options.trials,
                  "Trials of each case on each variant (default: the scenario's, or 5 and up to 30 "
                  "while a fix could be chance)")
      ->check(CLI::Range(1, kMostTrials));
  AddSuiteOptions(command, options.suites, "when no scenario is named");
  AddFresh(command, options.fresh);
  command.add_flag("--resume", options.session.resume,
                   "Go on with the run in --out, or else the latest");
  AddSession(command, options.session, "results/latest");
  AddDryRun(command, options.dry_run);
}

void AddShellOptions(CLI::App& command, ShellOptions& options) {
  command.add_option("scenario", options.scenario, "A name or a TOML file")->capture_default_str();
  AddGuestOptions(command, options.guests);
  command.add_option("--variant", options.variant, "The variant to boot")->capture_default_str();
  command.add_option("--guest", options.guest, "The guest that gives the prompt")
      ->check(CLI::IsMember({"client", "server"}));
  AddFresh(command, options.fresh);
  command.add_flag("--gdb", options.gdb,
                   "Let gdb attach to that guest's kernel; a script on stdin is then gdb's");
  command.remove_option(command.get_option("--json"));
}

void AddShard(CLI::App& command, Session& session) {
  command.add_option("--shard", session.shard, "Run only part K of N; needs --seed")
      ->type_name("K/N");
}

void AddOneVariant(CLI::App& command, std::string& variant) {
  command
      .add_option("--variant", variant,
                  "The variant to try (default: stock, or patched with --series)")
      ->type_name("NAME");
}

void AddHuntOptions(CLI::App& command, HuntOptions& options) {
  AddGuestOptions(command, options.guests);
  for (const char* name : {"--baseline", "--against", "--case", "--share", "--package"}) {
    command.remove_option(command.get_option(name));
  }
  AddOneVariant(command, options.variant);
  command
      .add_option("--budget", options.budget,
                  "Draw no trial after this time, not counting the build")
      ->type_name("TIME")
      ->capture_default_str();
  command.add_option("--trials", options.trials, "Draw no more trials than this")
      ->check(CLI::Range(1, kMostTrials));
  command.add_option("--known", options.known, "Signatures, a line each, that are no new finding")
      ->type_name("FILE");
  command.add_flag("--first", options.first, "Draw no trial after the first new finding");
  AddShard(command, options.session);
  command.add_flag("--resume", options.session.resume,
                   "Go on with the hunt in --out, or else the latest");
  AddSession(command, options.session, "results/hunt/latest");
  AddDryRun(command, options.dry_run);
}

void AddNightlyOptions(CLI::App& command, NightlyOptions& options) {
  command.add_option("plan", options.plan, "A TOML file, or smoke, guarantee, nightly or hunts")
      ->required();
  command
      .add_option("--budget", options.budget, "Start no trial after this time, such as 30m or 8h")
      ->type_name("TIME");
  AddShard(command, options.session);
  command.add_flag("--resume", options.session.resume,
                   "Go on with the night in --out, or else the plan's latest");
  command.add_flag("--build-only", options.build_only, "Fill the cache with the kernels, and stop");
  AddComparison(command, options.kernels);
  AddSuiteOptions(command, options.suites, "the plan's");
  AddSession(command, options.session, "results/nightly/PLAN/latest");
  AddVmOptions(command, options.vm);
  AddDryRun(command, options.dry_run);
}

void AddBisectOptions(CLI::App& command, BisectOptions& options) {
  command.footer(
      "Exit codes: 0 good, 1 bad, 125 skip this commit, 128 or more stop the bisection.");
  command.add_option("scenario", options.scenario, "A name or a TOML file")->capture_default_str();
  AddGuestOptions(command, options.guests);
  command.remove_option(command.get_option("--baseline"));
  command.remove_option(command.get_option("--against"));
  AddOneVariant(command, options.variant);
  command
      .add_option("--bad", options.bad,
                  "An outcome that marks a commit bad (default: corrupt, stalled and failed)")
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"corrupt", "stalled", "failed", "crashed"}));
  command.add_option("--rate", options.rate, "The share of trials that fail on a bad commit")
      ->check(CLI::Range(0.001, 1.0))
      ->capture_default_str();
  command.add_option("--known", options.known, "Take the rate from this run of a bad commit")
      ->type_name("DIR")
      ->excludes("--rate");
  command
      .add_option("--confidence", options.confidence, "That a commit which is called good is so")
      ->check(CLI::Range(0.5, 0.999999))
      ->capture_default_str();
  AddSession(command, options.session, "in the cache");
}

void AddCheckOptions(CLI::App& command, CheckOptions& options) {
  command.add_option("scenario-or-plan", options.names,
                     "Names or TOML files; with none, all that are shipped");
  AddList(command, "--set", options.overrides, "KEY=VALUE", "Override a key of each scenario");
}

void AddMergeOptions(CLI::App& command, MergeOptions& options) {
  command.add_option("dir", options.shards, "The shards' directories")->required();
  command.add_option("--out", options.out, "The night's directory")->type_name("DIR")->required();
}

void AddHistoryOptions(CLI::App& command, HistoryOptions& options) {
  command.add_option("dir", options.dir, "The directory that holds the nights")->required();
  command.add_option("--keep", options.keep, "Delete all but so many of the latest nights")
      ->check(CLI::Range(1, 100000));
}

void AddReportOptions(CLI::App& command, ReportOptions& options) {
  command.add_option("dir", options.dir, "The run directory")->required();
  command.add_flag("--text", options.text, "Only print it, in 72 columns for a mailing list")
      ->excludes("--json");
  command
      .add_option("--kcidb", options.kcidb_origin,
                  "Only print it, as a KCIDB submission from this origin")
      ->type_name("ORIGIN")
      ->excludes("--text");
}

void AddCleanOptions(CLI::App& command, CleanOptions& options) {
  command.add_flag("--dry-run", options.dry_run, "Only show what the cache holds, and its limit");
}

std::vector<std::string> AfterDashes(const std::vector<std::string>& argv) {
  const auto dashes = std::ranges::find(argv, "--");
  return {dashes == argv.end() ? dashes : dashes + 1, argv.end()};
}

}  // namespace

void AddLabCommands(Program& program, const std::vector<std::string>& argv) {
  const auto with_session = [&argv](const auto& command) {
    return [argv, command](auto& options, bool json) {
      options.session.json = json;
      options.session.program = argv.at(0);
      options.session.command_line = ShellWords(argv);
      return command(options);
    };
  };
  program.Add("run", "Build the kernels, run scenarios and give a verdict", AddRunOptions,
              with_session([command = AfterDashes(argv)](RunOptions options) {
                options.command = command;
                return RunCommand(options);
              }));
  program.Add("hunt", "Search one kernel for NFS data loss, with random programs and faults",
              AddHuntOptions, with_session(HuntCommand));
  program.Add("shell", "A prompt in a scenario's guests; runs stdin if that is no terminal",
              AddShellOptions,
              [](const ShellOptions& options, bool /*json*/) { return ShellCommand(options); });
  program.Add("nightly", "Run a plan: a matrix of kernels, scenarios and settings",
              AddNightlyOptions, with_session(NightlyCommand));
  program.Add("merge", "Join the shards of a night", AddMergeOptions, MergeCommand);
  program.Add("history", "Draw the index of many nights: new, known, fixed and flaky",
              AddHistoryOptions, HistoryCommand);
  program.Add("bisect", "Judge one commit, for `git bisect run`", AddBisectOptions,
              with_session(BisectCommand));
  program.Add("check", "Check scenarios and plans, and list their trials, with no build",
              AddCheckOptions, CheckCommand);
  program.Add("list", "List the scenarios", ListCommand);
  program.Add("report", "Redraw a run's reports from its run.json", AddReportOptions,
              ReportCommand);
  program.Add("clean", "Free the cache, or show what it holds", AddCleanOptions, CleanCommand);
}

}  // namespace fraglab

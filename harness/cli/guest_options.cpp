#include "cli/guest_options.h"

#include "scenario/keys.h"
#include "util/progress.h"

namespace fraglab {
namespace {

// A repeatable option that takes one value each time, and leaves positional arguments alone.
void AddList(CLI::App& command, const std::string& name, std::vector<std::string>& values,
             const std::string& type, const std::string& help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void AddAccelerator(CLI::App& command, std::string& accelerator) {
  command.add_option("--accel", accelerator, "auto takes KVM if a guest boots with it")
      ->check(CLI::IsMember({"auto", "kvm", "tcg"}));
  command.add_flag_callback(
      "-v,--verbose", [] { SetVerbose(true); }, "Print QEMU command lines that can be pasted");
}

void AddGuestOptions(CLI::App& command, GuestOptions& guests) {
  MachineOptions& options = guests.machines;
  command
      .add_option("--kernel", options.kernels.source, "The kernel source; a folder is only read")
      ->type_name("DIR|TARBALL|BASE")
      ->capture_default_str();
  command
      .add_option_function<std::string>(
          "--series", [&](const std::string& dir) { options.kernels.fix_series = dir; },
          "A folder of patches that replaces the fix series")
      ->type_name("DIR");
  command.add_flag("--debug", options.kernels.debug,
                   "Build with KASAN, lockdep, kmemleak and DEBUG_ATOMIC_SLEEP; use two vCPUs");
  AddList(command, "--set", guests.overrides, "KEY=VALUE", "Override a key of the scenario");
  command.add_option("--case", guests.case_name, "Only this case of the scenario")
      ->type_name("NAME");
  AddAccelerator(command, options.accelerator);
}

void AddSession(CLI::App& command, Session& session, const std::string& usual_folder) {
  command.add_option("--seed", session.seed, "The first trial's seed (default: random)")
      ->check(CLI::NonNegativeNumber.description(""));
  command
      .add_option("-j,--jobs", session.jobs,
                  "Trials that run at once (default: as cores and memory allow)")
      ->check(CLI::Range(1, 256));
  command
      .add_option("--out", session.out, "The run folder (default: a new one, " + usual_folder + ")")
      ->type_name("DIR");
}

}  // namespace

void AddRunOptions(CLI::App& command, RunOptions& options) {
  command.add_option("scenario", options.scenarios,
                     "Names or TOML files; with none, the suites and the default scenarios");
  AddGuestOptions(command, options.guests);
  AddList(command, "--variant", options.guests.machines.kernels.variants, "NAME",
          "A variant to run; repeat it for more (default: stock, patched and any that a scenario "
          "expects something of)");
  command
      .add_option("--trials", options.trials,
                  "Trials of each case on each variant (default: the scenario's, or 5)")
      ->check(CLI::Range(1, kMostTrials));
  command.add_flag_function(
      "--suites,!--no-suites", [&](int64_t count) { options.suites = count > 0; },
      "Run KUnit and the kselftests (default: when no scenario is named)");
  AddList(command, "--suite", options.suite_names, "NAME",
          "Run this suite, and only the scenarios that are named; repeat it for more");
  AddSession(command, options.session, "results/latest");
}

void AddShellOptions(CLI::App& command, ShellOptions& options) {
  command.add_option("scenario", options.scenario, "A name or a TOML file")->capture_default_str();
  AddGuestOptions(command, options.guests);
  command.add_option("--variant", options.variant, "The variant to boot")->capture_default_str();
  command.add_option("--guest", options.guest, "The guest that gives the prompt")
      ->check(CLI::IsMember({"client", "server"}));
}

void AddNightlyOptions(CLI::App& command, NightlyOptions& options) {
  command.add_option("plan", options.plan, "A TOML file, or nightly or smoke")->required();
  command
      .add_option("--budget", options.budget, "Start no trial after this time, such as 30m or 8h")
      ->type_name("TIME");
  command.add_option("--shard", options.shard, "Run only part K of N; needs --seed")
      ->type_name("K/N");
  command.add_flag("--resume", options.resume,
                   "Go on with the night in --out, or else the plan's latest");
  command.add_flag("--build-only", options.build_only, "Fill the cache with the kernels, and stop");
  AddSession(command, options.session, "results/nightly/PLAN/latest");
  AddAccelerator(command, options.accelerator);
}

void AddBisectOptions(CLI::App& command, BisectOptions& options) {
  command.footer(
      "Exit codes: 0 good, 1 bad, 125 skip this commit, 128 or more stop the bisection.");
  command.add_option("scenario", options.scenario, "A name or a TOML file")->capture_default_str();
  AddGuestOptions(command, options.guests);
  command
      .add_option("--variant", options.variant,
                  "The variant to try (default: stock, or patched with --series)")
      ->type_name("NAME");
  command
      .add_option("--bad", options.bad,
                  "An outcome that marks a commit bad (default: corrupt and stalled)")
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"corrupt", "stalled", "crashed"}));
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

}  // namespace fraglab

// The command line, and the one place where errors become exit codes.

#include <CLI/CLI.hpp>
#include <malloc.h>

#include "cli/commands.h"
#include "cli/file_options.h"
#include "cli/guest_options.h"
#include "util/interrupt.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Sets `bisecting` as soon as that is known.
ExitCode Dispatch(int argc, char** argv, bool& bisecting) {
  CLI::App app(
      "Does this kernel lose or stall NFS data on a large-MTU link when memory is "
      "fragmented, and does this series fix it?",
      "fraglab");
  app.footer(
      "Exit codes: 0 as expected, 1 a finding, 2 bad input, 3 inconclusive, 4 the rig failed.");
  app.set_version_flag("--version", "fraglab " FRAGLAB_VERSION);
  app.require_subcommand(0, 1);
  app.fallthrough();
  bool json = false;
  const auto add_command = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_flag("--json", json, "Print one JSON document");
    return command;
  };

  RunOptions run_options;
  CLI::App* run = add_command("run", "Build the kernels, run scenarios and give a verdict");
  AddRunOptions(*run, run_options);

  ShellOptions shell_options;
  CLI::App* shell = app.add_subcommand(
      "shell", "A prompt in a scenario's guests; runs stdin if that is no terminal");
  AddShellOptions(*shell, shell_options);

  NightlyOptions nightly_options;
  CLI::App* nightly =
      add_command("nightly", "Run a plan: a matrix of kernels, scenarios and settings");
  AddNightlyOptions(*nightly, nightly_options);
  std::vector<fs::path> shards;
  fs::path run_dir;
  CLI::App* merge = add_command("merge", "Join the shards of a night");
  merge->add_option("dir", shards, "The shards' folders")->required();
  merge->add_option("--out", run_dir, "The night's folder")->type_name("DIR")->required();
  unsigned keep = 0;
  CLI::App* history =
      add_command("history", "Draw the index of many nights: new, known, fixed and flaky");
  history->add_option("dir", run_dir, "The folder that holds the nights")->required();
  history->add_option("--keep", keep, "Delete all but so many of the latest nights")
      ->check(CLI::Range(1, 100000));
  BisectOptions bisect_options;
  CLI::App* bisect = add_command("bisect", "Judge one commit, for `git bisect run`");
  bisect->preparse_callback([&](size_t) { bisecting = true; });
  AddBisectOptions(*bisect, bisect_options);

  CLI::App* list = add_command("list", "List the scenarios");
  CLI::App* report = add_command("report", "Redraw a run's reports from its run.json");
  report->add_option("dir", run_dir, "The run folder")->required();
  bool text = false;
  report->add_flag("--text", text, "Only print it, in 72 columns for a mailing list")
      ->excludes("--json");
  std::string origin;
  report->add_option("--kcidb", origin, "Only print it, as a KCIDB submission from this origin")
      ->type_name("ORIGIN")
      ->excludes("--text");

  WriteCommandOptions write_options;
  CLI::App* write = add_command("write", "Write a file of self-describing blocks, on any mount");
  AddWriteOptions(*write, write_options);
  VerifyOptions verify_options;
  CLI::App* verify = add_command("verify", "Find the exact damage in files that `write` made");
  AddVerifyOptions(*verify, verify_options);
  ScanOptions scan_options;
  CLI::App* scan =
      add_command("scan", "Find holes and zero runs that look like lost writes, in any files");
  AddScanOptions(*scan, scan_options);
  DoctorOptions doctor_options;
  CLI::App* doctor = add_command(
      "doctor", "Is this host, or the one that these logs are from, exposed or unwell?");
  AddDoctorOptions(*doctor, doctor_options);
  CLI::App* clean = add_command("clean", "Free the cache");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kOk : ExitCode::kBadInput;
  }
  for (Session* session :
       {&run_options.session, &nightly_options.session, &bisect_options.session}) {
    session->json = json;
    session->program = argv[0];
    session->command_line = ShellWords({argv, argv + argc});
  }
  if (run->parsed()) {
    return RunCommand(run_options);
  }
  if (nightly->parsed()) {
    return NightlyCommand(nightly_options);
  }
  if (merge->parsed()) {
    return MergeCommand(shards, run_dir, json);
  }
  if (history->parsed()) {
    return HistoryCommand(run_dir, keep, json);
  }
  if (bisect->parsed()) {
    return BisectCommand(bisect_options);
  }
  if (shell->parsed()) {
    return ShellCommand(shell_options);
  }
  if (list->parsed()) {
    return ListCommand(json);
  }
  if (report->parsed()) {
    return ReportCommand(run_dir, json, text, origin);
  }
  if (write->parsed()) {
    return WriteCommand(write_options, json);
  }
  if (verify->parsed()) {
    verify_options.output.json = json;
    return VerifyCommand(verify_options);
  }
  if (scan->parsed()) {
    scan_options.output.json = json;
    return ScanCommand(scan_options);
  }
  if (doctor->parsed()) {
    doctor_options.json = json;
    return DoctorCommand(doctor_options);
  }
  if (clean->parsed()) {
    return CleanCommand(json);
  }
  std::fputs(app.help().c_str(), stderr);
  return ExitCode::kBadInput;
}

ExitCode Fail(ExitCode code, const char* message) {
  std::fprintf(stderr, "fraglab: %s\n", Printable(message).c_str());
  return code;
}

ExitCode Main(int argc, char** argv, bool& bisecting) {
  try {
    CatchInterrupts();
    return Dispatch(argc, argv, bisecting);
  } catch (const Error& error) {
    return Fail(error.code(), error.what());
  } catch (const std::exception& error) {
    return Fail(ExitCode::kRigFailed, error.what());
  }
}

}  // namespace
}  // namespace fraglab

int main(int argc, char** argv) {
  using fraglab::ExitCode;
  // Left to itself, glibc raises this on freeing an initramfs, and then keeps 100 MiB all night.
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  bool bisecting = false;
  const ExitCode code = fraglab::Main(argc, argv, bisecting);
  // git would take these for a bad commit.
  const bool misleads = bisecting && (code == ExitCode::kBadInput || code == ExitCode::kRigFailed);
  return static_cast<int>(misleads ? ExitCode::kBisectAbort : code);
}

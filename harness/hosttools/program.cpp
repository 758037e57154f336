#include "hosttools/program.h"

#include "util/interrupt.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab {
namespace {

ExitCode Fail(ExitCode code, const char* message) {
  std::fprintf(stderr, "fraglab: %s\n", PrintableMessage(message).c_str());
  return code;
}

}  // namespace

Program::Program(const std::string& description) : app_(description, "fraglab") {
  app_.footer(
      "Exit codes: 0 as expected, 1 a finding, 2 bad input, 3 inconclusive, 4 a harness error.");
  app_.set_version_flag("--version", "fraglab " FRAGLAB_VERSION);
  app_.require_subcommand(0, 1);
  app_.fallthrough();
  app_.failure_message([](const CLI::App*, const CLI::Error& error) {
    return PrintableMessage(error.what()) + "\nRun with --help for more information.\n";
  });
}

CLI::App& Program::Add(const std::string& name, const std::string& help,
                       std::function<ExitCode(bool)> run) {
  CLI::App* command = app_.add_subcommand(name, help);
  command->add_flag("--json", json_, "Print one JSON document");
  runners_[command] = std::move(run);
  return *command;
}

ExitCode Program::Dispatch(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_.exit(error) == 0 ? ExitCode::kOk : ExitCode::kBadInput;
  }
  if (app_.get_subcommands().empty()) {
    std::fputs(app_.help().c_str(), stderr);
    return ExitCode::kBadInput;
  }
  return runners_.at(app_.get_subcommands().front())(json_);
}

bool Program::Chose(const std::string& command) const {
  return app_.got_subcommand(command);
}

ExitCode Program::Main(int argc, char** argv) {
  try {
    CatchInterrupts();
    command_line_ = ShellWords({argv, argv + argc});
    return Dispatch(argc, argv);
  } catch (const Error& error) {
    return Fail(error.code(), error.what());
  } catch (const std::exception& error) {
    return Fail(ExitCode::kHarnessError, error.what());
  }
}

}  // namespace fraglab

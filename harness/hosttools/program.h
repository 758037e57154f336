// A command line of subcommands, and the one place where errors become exit codes.
#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <map>
#include <memory>

#include "util/error.h"

namespace fraglab {

class Program {
 public:
  explicit Program(const std::string& description);

  // A subcommand, with --json.
  CLI::App& Add(const std::string& name, const std::string& help,
                std::function<ExitCode(bool json)> run);

  // Likewise, with the options that `declare` gives it.
  template <typename Options, typename Runner>
  CLI::App& Add(const std::string& name, const std::string& help,
                void (*declare)(CLI::App&, Options&), const Runner& run) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = Add(name, help, [options, run](bool json) { return run(*options, json); });
    declare(command, *options);
    return command;
  }

  // Prints any error.
  ExitCode Main(int argc, char** argv);
  bool Chose(const std::string& command) const;

  CLI::App& app() { return app_; }
  // What Main was given, quoted for a shell.
  const std::string& command_line() const { return command_line_; }

 private:
  ExitCode Dispatch(int argc, char** argv);

  CLI::App app_;
  bool json_ = false;
  std::string command_line_;
  std::map<const CLI::App*, std::function<ExitCode(bool)>> runners_;
};

}  // namespace fraglab

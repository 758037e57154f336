#include "cli/manual.h"

#include <fmt/format.h>

#include "util/progress.h"

namespace fraglab {
namespace {

constexpr const char* kPage =
#include "fraglab.1.roff.inc"
    ;

// No help text holds a backslash. "\&" keeps one that starts with a dot from being a request.
std::string Roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '-' ? "\\-" : std::string(1, c);
  }
  return escaped;
}

std::string Entry(const CLI::Option& option) {
  const bool takes_value = option.nonpositional() && option.get_expected_max() > 0;
  const std::string usual = option.get_default_str();
  return fmt::format(
      ".TP\n\\fB{}\\fR {}\n{}\n", Roff(option.get_name(false, true)),
      Roff(takes_value ? option.get_type_name() : ""),
      Roff(option.get_description() + (usual.empty() ? "" : " (default: " + usual + ")")));
}

std::string ManPage(const CLI::App& app) {
  std::string commands;
  for (const CLI::App* command :
       app.get_subcommands([](const CLI::App* any) { return !any->get_group().empty(); })) {
    commands +=
        fmt::format(".SS fraglab {}\n{}\n", command->get_name(), Roff(command->get_description()));
    for (const CLI::Option* option : command->get_options()) {
      commands += option == command->get_help_ptr() ? "" : Entry(*option);
    }
  }
  return fmt::format(fmt::runtime(kPage), fmt::arg("commands", commands),
                     fmt::arg("version", app.version()));
}

}  // namespace

void AddManCommand(Program& program) {
  const auto print = [&](bool /*json*/) {
    Print(ManPage(program.app()));
    return ExitCode::kOk;
  };
  program.Add("man", "", print).group("");
}

}  // namespace fraglab

#include <malloc.h>

#include <algorithm>

#include "cli/declare.h"
#include "cli/manual.h"
#include "hosttools/declare.h"

int main(int argc, char** argv) {
  using fraglab::ExitCode;
  // Trials start many threads. With an arena each, what one trial frees would not serve the next.
  ::mallopt(M_ARENA_MAX, 1);

  fraglab::Program program(
      "Does this kernel lose or stall NFS data on a large-MTU link when memory is fragmented, and "
      "does this series fix it?");
  AddLabCommands(program, {argv, argv + argc});
  AddHostTools(program);
  AddManCommand(program);

  // What follows is the user's command, and no business of the parser's.
  const bool runs = argc > 1 && std::string_view(argv[1]) == "run";
  const auto ours = runs ? std::find(argv, argv + argc, std::string_view("--")) - argv : argc;
  const ExitCode code = program.Main(static_cast<int>(ours), argv);
  // git would take these for a bad commit.
  const bool misleads =
      program.Chose("bisect") && (code == ExitCode::kBadInput || code == ExitCode::kHarnessError);
  return static_cast<int>(misleads ? ExitCode::kBisectAbort : code);
}

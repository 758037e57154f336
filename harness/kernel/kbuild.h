// Runs the kernel's build system with its output in a log, and explains its failures.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/process.h"

namespace fraglab {

// Objects go here, inside the tree, so that every path the compiler sees is
// relative and ccache serves one workspace with another's objects.
inline constexpr const char* kBuildDir = ".build";

class Kbuild {
 public:
  // Starts `log` afresh. `subject` completes "... does not build".
  // `variables` are for make's command line.
  Kbuild(fs::path tree, fs::path log, std::string subject, std::vector<std::string> variables);

  const fs::path& log() const { return log_; }

  // make, with the options that every step of a kernel's build must share.
  void Make(const std::vector<std::string>& arguments) const;
  // Any other command, in the top of the tree.
  void Run(const std::vector<std::string>& argv) const;

 private:
  fs::path tree_;
  fs::path log_;
  std::string subject_;
  std::vector<std::string> variables_;
  Fd log_fd_;
};

// The error lines of `output`: BadInput if the source is at fault, HarnessError if the host is.
Error ExplainBuildFailure(const std::string& subject, std::string_view output, const fs::path& log);

}  // namespace fraglab

// Runs the built command in a scratch folder.
#pragma once

#include <gmock/gmock.h>

#include "util/process.h"

namespace fraglab {

class FraglabTest : public testing::Test {
 protected:
  Command Invocation(std::vector<std::string> arguments) const;
  Output Fraglab(const std::vector<std::string>& arguments, std::string_view input = {}) const;
  // All that it printed. The test fails unless it exits with `status`.
  std::string Said(const std::vector<std::string>& arguments, int status) const;
  // Runs a script in the scratch folder, with the command as $0, and returns its output.
  std::string Sh(const std::string& script) const;
  // Writes a file in the scratch folder, and returns its path.
  std::string Given(const fs::path& name, std::string_view content) const;
  fs::path dir() const { return scratch_.path(); }

  std::map<std::string, std::optional<std::string>> env_;

 private:
  TempDir scratch_;
};

}  // namespace fraglab

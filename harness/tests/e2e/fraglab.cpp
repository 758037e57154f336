#include "tests/e2e/fraglab.h"

namespace fraglab {

Command FraglabTest::Invocation(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), FRAGLAB);
  return {.argv = arguments, .cwd = dir(), .env = env_};
}

Output FraglabTest::Fraglab(const std::vector<std::string>& arguments,
                            std::string_view input) const {
  return Capture(Invocation(arguments), input);
}

std::string FraglabTest::Said(const std::vector<std::string>& arguments, int status) const {
  const Output output = Fraglab(arguments);
  EXPECT_EQ(output.status, status) << ShellWords(arguments) << "\n" << output.out << output.err;
  return output.out + output.err;
}

std::string FraglabTest::Sh(const std::string& script) const {
  return Check({{"sh", "-ec", script, FRAGLAB}, dir(), env_});
}

std::string FraglabTest::Given(const fs::path& name, std::string_view content) const {
  const fs::path path = dir() / name;
  fs::create_directories(path.parent_path());
  WriteFile(path, content);
  return path;
}

}  // namespace fraglab

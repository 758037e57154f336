// What a guest needs beside vmlinux: the kernel's modules, the test modules and the kselftests.
#pragma once

#include <string>

#include "kernel/workspace.h"

namespace fraglab {

// A copy of the project's test sources, so that an edit during a long build
// cannot end up under the key of what was there before.
class TestSources {
 public:
  // `kernel_selftests` are scripts in the tree's own selftests/net, each with a program of the
  // same name.
  TestSources(const fs::path& data_dir, std::vector<std::string> kernel_selftests);

  const std::string& hash() const { return hash_; }

  // Builds against the kernel now in `workspace`, and installs under `root`.
  void Install(const Workspace& workspace, const Kbuild& kbuild, const std::string& release,
               const fs::path& root) const;

 private:
  TempDir copy_;
  std::vector<std::string> kernel_selftests_;
  std::string cc_;  // links against the guests' libraries
  std::string hash_;
};

}  // namespace fraglab

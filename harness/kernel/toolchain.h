#pragma once

#include <string>
#include <vector>

namespace fraglab {

// What builds the kernels. The environment's LLVM and CC choose it, as they do for kbuild.
struct Toolchain {
  std::string llvm;      // empty for GNU's tools
  std::string cc;        // a command, without ccache
  std::string compiler;  // the first line of its --version
  std::string linker;    // likewise

  // Throws a HarnessError if the compiler or the linker does not run.
  static Toolchain FromEnvironment();

  std::string Key() const { return llvm + "\n" + cc + "\n" + compiler + "\n" + linker; }
  // Assignments, for make or for a shell, that choose it again. None for the default.
  std::vector<std::string> Settings() const;
};

}  // namespace fraglab

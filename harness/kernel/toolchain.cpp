#include "kernel/toolchain.h"

#include <fmt/ranges.h>

#include "kernel/tools.h"
#include "util/interrupt.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Kbuild's rule: a value that ends in '/' is a folder, and one that starts with '-' a suffix.
std::string LlvmTool(const std::string& llvm, const std::string& name) {
  return llvm.ends_with('/') ? llvm + name : llvm.starts_with('-') ? name + llvm : name;
}

std::string UsualCompiler(const std::string& llvm) {
  return llvm.empty() ? "gcc" : LlvmTool(llvm, "clang");
}

std::string VersionOf(std::vector<std::string> argv) {
  argv.emplace_back("--version");
  try {
    const std::string text = Check(Tool(argv));
    return text.substr(0, text.find('\n'));
  } catch (const Error& error) {
    ThrowIfInterrupted();
    throw HarnessError(
        fmt::format("cannot build kernels with {}; see to CC and LLVM: {}", argv[0], error.what()));
  }
}

}  // namespace

Toolchain Toolchain::FromEnvironment() {
  std::string llvm = Environment("LLVM");
  // make runs in another folder.
  llvm = llvm.ends_with('/') ? fs::absolute(llvm).string() : llvm;
  const std::string given = Environment("CC");
  std::vector<std::string> cc;
  for (const fs::path word : Words(given)) {
    if (!cc.empty()) {
      cc.push_back(word);
    } else if (word.filename() != "ccache") {
      cc.push_back(word.has_parent_path() ? fs::absolute(word) : word);
    }
  }
  if (cc.empty()) {
    cc = {UsualCompiler(llvm)};
  }
  for (const char* tool : {"llvm-ar", "llvm-nm", "llvm-objcopy", "llvm-strip"}) {
    if (!llvm.empty()) {
      VersionOf({LlvmTool(llvm, tool)});
    }
  }
  return {llvm, fmt::to_string(fmt::join(cc, " ")), VersionOf(cc),
          VersionOf({llvm.empty() ? "ld" : LlvmTool(llvm, "ld.lld")})};
}

std::vector<std::string> Toolchain::Settings() const {
  std::vector<std::string> settings;
  if (!llvm.empty()) {
    settings.push_back("LLVM=" + llvm);
  }
  if (cc != UsualCompiler(llvm)) {
    settings.push_back("CC=" + cc);
  }
  return settings;
}

}  // namespace fraglab

// qemu/suites.toml: the KUnit and kselftest suites, and which of their cases need the fix.
#pragma once

#include <string>
#include <vector>

#include "result/names.h"

namespace fraglab {

enum class SuiteKind { kKunit, kKselftest };
template <>
inline constexpr std::array kNamesOf<SuiteKind> = {"kunit", "kselftest"};

struct SuiteSpec {
  std::string name;
  SuiteKind kind = SuiteKind::kKunit;
  std::string target;        // the module, or the selftest's file
  bool from_kernel = false;  // the target is in the tree's own selftests/net
  bool needs_rig = false;    // it tests the rig series
  bool icount = false;       // the guest's clock counts instructions, whatever the host's load
  std::vector<std::string> needs_fix;
  double timeout = 0;
};

// Those named or, with no names, the project's own. Throws BadInput with the nearest name.
std::vector<SuiteSpec> LoadSuites(const std::vector<std::string>& names = {});

// Whether the case, or one of its parents, starts with a needs_fix prefix.
bool NeedsFix(const SuiteSpec& suite, const std::string& case_name);

}  // namespace fraglab

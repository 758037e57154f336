// A run as the named passes and failures that CI systems understand.
#pragma once

#include <string>
#include <vector>

#include "result/anchors.h"

namespace fraglab {

enum class CheckStatus {
  kPass,
  kExpectedFailure,
  kSkip,
  kFailure,  // the kernel's
  kError,    // the harness's, or a result that proves nothing
};

struct TestCheck {
  std::string name;
  CheckStatus status = CheckStatus::kError;
  std::string message;
  std::string log;
  double seconds = 0;
  std::string anchor;  // in report.html; empty for the whole run, and a command's test
};

struct CheckGroup {
  std::string name;  // with the variant, if it is about one
  std::vector<TestCheck> checks;
  const VariantResult* build = nullptr;  // that it is about, if the run names one
  bool repeats = false;                  // its checks are trials of one test
};

// Some check is a failure or an error exactly when the run's exit code is not 0.
std::vector<CheckGroup> ChecksOf(const Run& run);
// Its tests, and a check named "suite" for what no test accounts for.
CheckGroup ChecksOf(const Suite& suite);

// Why the run as a whole proves nothing; empty if it ran to its end and tested something.
std::string Shortfall(const Run& run);

}  // namespace fraglab

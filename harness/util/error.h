// The one error convention: throw an Error whose message a user can act on.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace fraglab {

enum class ExitCode {
  kOk = 0,
  kFinding = 1,
  kBadInput = 2,
  kInconclusive = 3,
  kHarnessError = 4,
  kBisectSkip = 125,
  kBisectAbort = 128,
  kInterrupted = 130,
};

class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

inline Error BadInput(const std::string& message) {
  return {ExitCode::kBadInput, message};
}

// Throws BadInput unless the condition holds.
inline void Require(bool holds, std::string_view message) {
  if (!holds) {
    throw BadInput(std::string(message));
  }
}

inline Error HarnessError(const std::string& message) {
  return {ExitCode::kHarnessError, message};
}

// "`what`: " and the text of errno.
Error SystemError(const std::string& what, ExitCode code = ExitCode::kHarnessError);

}  // namespace fraglab

// Where a reader should start.
#pragma once

#include "report/answer.h"
#include "report/checks.h"

namespace fraglab {

// A test with its suite and kernel, or the suite as a whole.
Mention MentionOf(const Suite& suite, const TestCheck& check);
// The gravest trial, test or finding, and why. Empty if nothing failed.
Sentence FirstLook(const Run& run);

}  // namespace fraglab

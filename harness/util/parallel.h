#pragma once

#include <functional>

namespace fraglab {

// Starts tasks 0 to count - 1 in order, `jobs` at a time. After one throws no more are
// started, and its exception is rethrown when the others have ended.
void RunParallel(size_t count, const std::function<void(size_t)>& task, unsigned jobs);

}  // namespace fraglab

#include <gtest/gtest.h>

#include "tests/fuzz/targets.h"
#include "util/files.h"

namespace fraglab {
namespace {

TEST(Fuzz, TheSeedsAndWhatWasFoundAreSurvived) {
  size_t count = 0;
  for (const fs::path& path : fs::directory_iterator(FIXTURES "/fuzz")) {
    EXPECT_NO_THROW(ParseAnything(ReadFile(path))) << path;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace fraglab

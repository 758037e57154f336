#include "util/text.h"

#include "tests/util/errors.h"

namespace fraglab {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Text, TrimKeepsInnerSpace) {
  EXPECT_EQ(Trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(Trim(" \n"), "");
}

TEST(Text, LinesAreTheSameWithEitherEnding) {
  for (const char* text : {"a\n\n b", "a\n\n b\n", "a\r\n\r\n b\r\n"}) {
    EXPECT_THAT(Lines(text), ElementsAre("a", "", " b"));
  }
  EXPECT_THAT(Lines(""), IsEmpty());
}

TEST(Text, WordsSplitAtRunsOfSpace) {
  EXPECT_THAT(Words(" a\t\tbc\r\nd "), ElementsAre("a", "bc", "d"));
  EXPECT_THAT(Words("  "), IsEmpty());
}

TEST(Text, PrintableDisarmsTerminalControls) {
  EXPECT_EQ(Printable(std::string("\x1b[2J\r\x7f") + '\0'), "\\x1b[2J\\x0d\\x7f\\x00");
  EXPECT_EQ(Printable("é\t\n"), "é\t\n");
}

TEST(Text, OnlyANearNameIsOffered) {
  const std::vector<std::string> names = {"mtu", "order", "timeout"};
  EXPECT_EQ(DidYouMean("timout", names), "; did you mean 'timeout'?");
  EXPECT_EQ(DidYouMean("ORDERS", names), "; did you mean 'order'?");
  EXPECT_EQ(DidYouMean("maybe", {"false", "true"}), "");
  EXPECT_EQ(DidYouMean("a", {}), "");
}

TEST(Text, SizesArePowersOf1024) {
  EXPECT_EQ(ParseSize("0"), 0U);
  EXPECT_EQ(ParseSize("4096B"), 4096U);
  EXPECT_EQ(ParseSize("64k"), 65536U);
  EXPECT_EQ(ParseSize(" 64 MiB\r\n"), 64U << 20);
  EXPECT_EQ(ParseSize("8388607T"), uint64_t{8388607} << 40);
}

TEST(Text, BadSizesAreRefused) {
  for (const char* text :
       {"", "M", "-1", "1.5M", "1ib", "1X", "0x10", "8388608T", "99999999999999999999"}) {
    EXPECT_THAT([&] { ParseSize(text); }, Fails(ExitCode::kBadInput, "is not a size")) << text;
  }
}

TEST(Text, FormatSizePicksTheUnit) {
  EXPECT_EQ(FormatSize(1023), "1023 B");
  EXPECT_EQ(FormatSize(1024), "1.0 KiB");
  EXPECT_EQ(FormatSize(3 << 19), "1.5 MiB");
  EXPECT_EQ(FormatSize(uint64_t{1} << 50), "1024.0 TiB");
}

}  // namespace
}  // namespace fraglab

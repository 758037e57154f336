// Holds the manual's flags, plan keys and links to the product.

#include "tests/e2e/fraglab.h"
#include "tests/util/manual.h"

namespace fraglab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Manual : public FraglabTest {
 protected:
  static std::vector<fs::path> Pages() {
    std::vector<fs::path> pages = {DataDir() / "README.md", DataDir() / "CONTRIBUTING.md",
                                   DataDir() / "ARCHITECTURE.md"};
    std::ranges::copy_if(fs::directory_iterator(DataDir() / "docs"), std::back_inserter(pages),
                         [](const fs::path& path) { return path.extension() == ".md"; });
    return pages;
  }
};

TEST_F(Manual, NamesOnlyFlagsThatExist) {
  std::map<std::string, std::string> helps;
  std::string all;
  for (const std::string& command : AllMatches(Said({"--help"}, 0), R"(\n  ([a-z]+) )")) {
    all += helps[command] = Said({command, "--help"}, 0);
  }
  size_t seen = 0;
  for (const fs::path& page : Pages()) {
    const std::string text = ReadFile(page);
    // A flag by itself may be any command's.
    for (const std::string& flag : AllMatches(text, "`(--[a-z][a-z-]*)")) {
      EXPECT_THAT(all, ContainsRegex(flag + "[ ,{]")) << page;
    }
    for (const std::string& line :
         AllMatches(text, R"((?m)(?:^|[`$#] ?)fraglab ([a-z]+ [^`#\n]*))")) {
      const std::string ours = line.substr(0, line.find(" -- "));
      for (const std::string& flag : AllMatches(ours, " (--[a-z-]+)")) {
        EXPECT_THAT(helps[std::string(Words(line)[0])], ContainsRegex(flag + "[ ,{]")) << line;
        ++seen;
      }
    }
  }
  EXPECT_GT(seen, 20);
}

TEST_F(Manual, NamesOnlyPlanKeysThatExist) {
  const auto refusal = [&](const std::string& key) {
    return Fraglab({"nightly", "--dry-run", Given("plan.toml", key + " = 1\n")}).err;
  };
  EXPECT_THAT(refusal("nights"), HasSubstr("unknown key"));
  for (const auto& row : ManualTable("docs/nightly.md", "key")) {
    for (const std::string& key : Quoted(row.at(0))) {
      EXPECT_THAT(refusal(key), Not(HasSubstr("unknown key")));
    }
  }
}

// As GitHub and GitLab make them.
std::vector<std::string> AnchorsIn(const fs::path& page) {
  std::vector<std::string> anchors = AllMatches(ReadFile(page), "(?m)^#+ (.*)");
  for (std::string& anchor : anchors) {
    RE2::GlobalReplace(&anchor, R"([^\w -])", "");
    std::ranges::transform(anchor, anchor.begin(), [](char c) {
      return c == ' ' ? '-' : static_cast<char>(std::tolower(c));
    });
  }
  return anchors;
}

TEST_F(Manual, HasNoLinkOrPathThatLeadsNowhere) {
  for (const fs::path& page : Pages()) {
    const std::string text = ReadFile(page);
    for (const std::string& link : AllMatches(text, R"(\]\(([^)]+)\))")) {
      const size_t hash = link.find('#');
      const fs::path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (hash != std::string::npos) {
        EXPECT_THAT(AnchorsIn(target), testing::Contains(link.substr(hash + 1))) << page;
      }
    }
    for (const std::string& path :
         AllMatches(text, "`((?:harness|qemu|scripts|module|systemd|patches)/[a-z0-9_./-]*)[` ]")) {
      EXPECT_TRUE(fs::exists(DataDir() / path)) << page << ": " << path;
    }
  }
}

}  // namespace
}  // namespace fraglab

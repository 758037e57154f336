#include "image/root_spec.h"

#include "tests/util/errors.h"
#include "util/paths.h"

namespace fraglab {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

RootSpec Load(std::string_view text) {
  const TempDir dir;
  WriteFile(dir.path() / "root.toml", text);
  return LoadRootSpec(dir.path() / "root.toml");
}

TEST(RootSpec, TheProjectsOwnLoads) {
  const RootSpec spec = LoadRootSpec(DataDir() / "qemu/root.toml");
  EXPECT_THAT(spec.packages, Contains("libc6"));
  EXPECT_THAT(spec.programs, Contains("/usr/sbin/opensm"));
  EXPECT_THAT(spec.files, Contains("/etc/netconfig"));
  EXPECT_THAT(spec.folders, Contains("/proc"));
  EXPECT_THAT(spec.links, Contains(Pair("/sbin/modprobe", "/bin/busybox")));
}

TEST(RootSpec, BomAndCrlfDoNotReachTheGuest) {
  EXPECT_THAT(Load("\xef\xbb\xbf[texts]\r\n\r\n'/a' = '''\r\nb\r\n'''\r\n").texts,
              ElementsAre(Pair("/a", "b\n")));
}

TEST(RootSpec, MistakesAreNamedWithTheirLine) {
  const std::map<std::string, std::string> cases = {
      {"\nprogams = []", "root.toml:2: unknown key 'progams'; did you mean 'programs'?"},
      {"\n\nfiles = ]", "root.toml:3: "},
      {"files = '/a'", ":1: expected a list"},
      {"files = [\n1]", ":2: expected a string"},
      {"links = []", "expected a table"},
      {"files = ['etc/rpc']", "'etc/rpc' is not a plain absolute path"},
      {"folders = ['/run/']", "'/run/' is not"},
      {"[texts]\n'/a/../b' = ''", ":2: '/a/../b' is not"},
      {"packages = ['--all']", "'--all' is not a package's name"},
      {"packages = ['lib*']", "'lib*' is not"},
  };
  for (const auto& test : cases) {
    EXPECT_THAT([&] { Load(test.first); }, Fails(ExitCode::kBadInput, test.second));
  }
}

}  // namespace
}  // namespace fraglab

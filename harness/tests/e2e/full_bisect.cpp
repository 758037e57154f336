// `git bisect run` over a short history in which one commit does not build and one loses data.

#include "tests/e2e/guests.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

using testing::HasSubstr;

class Bisect : public Guests {
 protected:
  std::string Git(std::vector<std::string> argv) {
    argv.insert(argv.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.org"});
    return Check({.argv = argv, .cwd = dir()});
  }

  // Only this file is under git, which saves hashing the rest.
  void Commit(const std::string& subject, const std::string& content) {
    WriteFile(dir() / kFile, content);
    Git({"add", "--force", kFile});
    Git({"commit", "--quiet", "--allow-empty", "--message", subject});
  }

  static constexpr const char* kFile = "fs/nfsd/nfs3proc.c";
};

TEST_F(Bisect, FindsAPlantedRegression) {
  const std::string tarball(Trim(Check({{DataDir() / "scripts/source", "6.12"}})));
  Check({{"tar", "--extract", "--strip-components=1", "--file", tarball, "--directory", dir()}});
  const std::string sound = ReadFile(dir() / kFile);
  // One WRITE is acknowledged and never made.
  std::string lossy = sound;
  const std::string call = "resp->status = nfsd_write(";
  lossy.replace(lossy.find(call), call.size(),
                "resp->status = argp->offset == SZ_1M ? fh_verify(rqstp, &resp->fh, S_IFREG, 0) : "
                "nfsd_write(");
  Git({"init", "--quiet"});
  Commit("first", sound);
  Commit("before the broken build", sound);
  Commit("break the build", sound + "#error planted\n");
  Commit("mend the build", sound);
  Commit("lose a write", lossy);
  Commit("last", lossy);

  const TempDir elsewhere;
  const fs::path scenario = elsewhere.path() / "write.toml";
  WriteFile(scenario,
            "workload.size = '4M'\nmount.wsize = '32K'\nevidence.allocation_failures = 0\n");
  Git({"bisect", "start", "HEAD", "HEAD~5"});
  const std::string log =
      Git({"bisect", "run", FRAGLAB, "bisect", scenario, "--rate", "0.95", "-j", "1"});
  EXPECT_THAT(log, HasSubstr("skip: the stock kernel does not build"));
  EXPECT_THAT(log, HasSubstr("good: 2 clean trials"));
  EXPECT_THAT(log, HasSubstr("is the first bad commit"));
  EXPECT_EQ(Git({"log", "-1", "--format=%s", "refs/bisect/bad"}), "lose a write\n");
}

}  // namespace
}  // namespace fraglab

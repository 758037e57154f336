#include "image/packages.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/cache.h"
#include "util/hash.h"
#include "util/process.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

void Download(const std::vector<std::string>& packages, const fs::path& folder) {
  Command command = {.argv = {"apt-get", "download"}, .cwd = folder};
  command.argv.insert(command.argv.end(), packages.begin(), packages.end());
  SayVerbose(ShellWords(command.argv));
  const Output output = Capture(command);
  if (output.status != 0) {
    throw HarnessError(
        fmt::format("cannot download the guests' packages; if apt's lists are out of date, "
                    "`sudo apt-get update` mends that:\n  {}",
                    Continued(output.err)));
  }
}

}  // namespace

fs::path UnpackPackages(std::vector<std::string> packages, const fs::path& cache) {
  std::ranges::sort(packages);
  Hasher key;
  for (const std::string& package : packages) {
    key.Add(package);
  }
  fs::path root = cache / key.Hex();
  Produce(root, [&](const fs::path& draft) {
    const Step step(fmt::format("unpacking {} Debian packages for the guests", packages.size()));
    const TempDir debs(draft);
    Download(packages, debs.path());
    for (const fs::directory_entry& deb : fs::directory_iterator(debs.path())) {
      Check({.argv = {"dpkg-deb", "--extract", deb.path(), draft}});
    }
  });
  return root;
}

}  // namespace fraglab

#include "kernel/source.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "kernel/cache.h"
#include "kernel/tools.h"
#include "util/hash.h"
#include "util/paths.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr uint64_t kTreeBytes = uint64_t{1800} << 20;

// Counts releases, taking 20 to a major version, as has been the custom since 3.0.
int Ordinal(int major, int minor) {
  return major * 20 + minor;
}

std::map<int, std::string> Bases(const fs::path& patches) {
  std::map<int, std::string> bases;
  for (const auto& entry : fs::directory_iterator(patches)) {
    const std::string name = entry.path().filename();
    int major = 0;
    int minor = 0;
    if (RE2::FullMatch(name, R"((\d+)\.(\d+))", &major, &minor)) {
      bases[Ordinal(major, minor)] = name;
    }
  }
  if (bases.empty()) {
    throw HarnessError(patches.string() + " has no folder for a kernel version");
  }
  return bases;
}

void RequireKernelTree(const fs::path& root, const std::string& name) {
  for (const char* file :
       {"Makefile", "Kconfig", "scripts/kconfig/merge_config.sh", "init/main.c"}) {
    if (!fs::is_regular_file(root / file)) {
      throw BadInput(fmt::format("{} is not a kernel source tree: it has no {}", name, file));
    }
  }
}

TreeId ImportFolder(const Store& store, const fs::path& folder) {
  RequireKernelTree(folder, folder);
  const fs::path root = fs::canonical(folder);
  const fs::path record = store.dir() / "folders" / Hasher().Add(root.native()).Hex();
  const FileLock lock(record / "lock");
  lock.ShareWithChildren();
  if (!fs::exists(record / "index")) {
    RequireSpace(kTreeBytes, "a copy of " + root.string());
  }
  const Step step("reading " + root.string());
  return store.Import({root, record / "index"});
}

// Returns the top of the tree, which most archives wrap in one folder.
fs::path Unpack(const fs::path& tarball, const fs::path& into) {
  fs::create_directory(into);
  const Output tar = Capture(Tool({"tar", "--extract", "--no-same-owner", "--force-local", "--file",
                                   fs::absolute(tarball), "--directory", into}));
  if (tar.status != 0) {
    const bool host = RE2::PartialMatch(tar.err, "No space left|quota exceeded|Cannot exec");
    throw Error(host ? ExitCode::kHarnessError : ExitCode::kBadInput,
                fmt::format("cannot unpack {}: {}", tarball.string(),
                            tar.err.substr(0, tar.err.find('\n'))));
  }
  const std::vector<fs::path> top(fs::directory_iterator(into), {});
  return top.size() == 1 && fs::is_directory(fs::symlink_status(top[0])) ? top[0] : into;
}

TreeId ImportTarball(const Store& store, const fs::path& tarball) {
  const fs::path memo = store.dir() / "tarballs" / Hasher().AddFile(tarball).Hex();
  Produce(memo, [&](const fs::path& draft) {
    RequireSpace(2 * kTreeBytes, "unpacking " + tarball.string());
    const Step step("unpacking " + tarball.string());
    const TempDir scratch(draft);
    const fs::path root = Unpack(tarball, scratch.path() / "files");
    RequireKernelTree(root, tarball);
    WriteFile(draft / "tree", store.Import({root, scratch.path() / "index"}));
  });
  return ReadFile(memo / "tree");
}

TreeId Import(const Store& store, const std::string& name, const std::vector<std::string>& bases) {
  if (std::ranges::find(bases, name) != bases.end()) {
    const Output found = Capture({{DataDir() / "scripts/source", name}});
    if (found.status != 0) {
      throw HarnessError(Continued(found.err));
    }
    return ImportTarball(store, Trim(found.out));
  }
  if (fs::is_directory(name)) {
    return ImportFolder(store, name);
  }
  if (fs::is_regular_file(name)) {
    return ImportTarball(store, name);
  }
  throw BadInput(fmt::format("the kernel '{}' is not a folder, a tarball or a known base ({})",
                             name, fmt::join(bases, ", ")));
}

Source Describe(const Store& store, const TreeId& tree, const std::string& name,
                const std::map<int, std::string>& bases) {
  Source source{.tree = tree};
  int major = 0;
  int minor = 0;
  if (!RE2::PartialMatch(store.Read(source.tree, "Makefile"),
                         R"((?m)^VERSION *= *(\d{1,3})\s+PATCHLEVEL *= *(\d{1,3}))", &major,
                         &minor)) {
    throw BadInput(name + " is not a kernel source tree: its Makefile gives no version");
  }
  source.version = fmt::format("{}.{}", major, minor);
  source.base = std::ranges::min_element(bases, {}, [&](const auto& base) {
                  return std::abs(base.first - Ordinal(major, minor));
                })->second;
  if (source.base != source.version) {
    Say(fmt::format("there are no series for Linux {}: using those for {}", source.version,
                    source.base));
  }
  source.named = name == source.base;
  return source;
}

}  // namespace

Source LoadSource(const Store& store, const std::string& name, const fs::path& patches) {
  const std::map<int, std::string> bases = Bases(patches);
  std::vector<std::string> names;
  names.reserve(bases.size());
  for (const auto& base : bases) {
    names.push_back(base.second);
  }
  return Describe(store, Import(store, name, names), name, bases);
}

Revision FindRevision(const fs::path& folder, const std::string& name) {
  Require(fs::is_directory(folder), "--baseline needs --kernel to name a git work tree");
  const auto ask = [&](const std::vector<std::string>& question, const std::string& otherwise) {
    Command git = Tool({"git", "rev-parse"}, folder);
    git.argv.insert(git.argv.end(), question.begin(), question.end());
    git.env.erase("HOME");  // for safe.directory
    const Output answer = Capture(git);
    Require(answer.status == 0,
            Trim(fmt::format("--baseline: {}\n  {}", otherwise, Continued(answer.err))));
    return std::string(Trim(answer.out));
  };
  const auto object = [&](const std::string& text, const std::string& otherwise) {
    return ask({"--verify", "--quiet", "--end-of-options", text}, otherwise);
  };
  Revision revision;
  revision.objects = ask({"--path-format=absolute", "--git-path", "objects"},
                         folder.string() + " is not a git work tree");
  revision.commit =
      object(name + "^{commit}", fmt::format("{} has no commit '{}'", folder.string(), name));
  const std::string no_kernel = fmt::format("'{}' has no kernel in {}", name, folder.string());
  object(revision.commit + ":./init/main.c", no_kernel);
  revision.tree = object(revision.commit + ":./", no_kernel);
  return revision;
}

Source LoadRevision(const Store& store, const Revision& revision, const Source& current,
                    const fs::path& patches) {
  store.Fetch(revision.tree, revision.objects, current.tree);
  return Describe(store, revision.tree, revision.commit, Bases(patches));
}

}  // namespace fraglab

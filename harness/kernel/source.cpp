#include "kernel/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kernel/cache.h"
#include "kernel/meters.h"
#include "kernel/tools.h"
#include "util/hash.h"
#include "util/paths.h"
#include "util/progress.h"
#include "util/regex.h"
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
    if (FullMatch(name, R"((\d+)\.(\d+))", &major, &minor)) {
      bases[Ordinal(major, minor)] = name;
    }
  }
  if (bases.empty()) {
    throw HarnessError(patches.string() + " has no directory for a kernel version");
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
  const fs::path root = fs::canonical(folder);
  const fs::path record = store.dir() / "folders" / Hasher().Add(root.native()).Hex();
  const FileLock lock(record / "lock");
  lock.ShareWithChildren();
  if (!fs::exists(record / "index")) {
    RequireSpace(kTreeBytes, "a copy of " + root.string());
  }
  const Step step("reading " + root.string(), DiskMeter(kTreeBytes));
  return store.Import({root, record / "index"});
}

// Returns the top of the tree, which most archives wrap in one folder.
fs::path Unpack(const fs::path& tarball, const fs::path& into) {
  fs::create_directory(into);
  Command command = Tool({"tar", "--extract", "--no-same-owner", "--force-local", "--file",
                          fs::absolute(tarball), "--directory", into});
  command.env["XZ_OPT"] = "--threads=0";
  const Output tar = Capture(command);
  if (tar.status != 0) {
    const bool host = PartialMatch(tar.err, "No space left|quota exceeded|Cannot exec");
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
    const Step step("unpacking " + tarball.string(), DiskMeter(2 * kTreeBytes));
    const TempDir scratch(draft);
    const fs::path root = Unpack(tarball, scratch.path() / "files");
    RequireKernelTree(root, tarball);
    WriteFile(draft / "tree", store.Import({root, scratch.path() / "index"}));
  });
  return ReadFile(memo / "tree");
}

std::vector<std::string> BaseNames(const fs::path& patches) {
  std::vector<std::string> names;
  for (const auto& [ordinal, name] : Bases(patches)) {
    names.push_back(name);
  }
  return names;
}

Source Describe(const Store& store, const TreeId& tree, const std::string& name,
                const std::map<int, std::string>& bases) {
  Source source{.tree = tree, .name = name};
  int major = 0;
  int minor = 0;
  if (!PartialMatch(store.Read(source.tree, "Makefile"),
                    R"((?m)^VERSION *= *(\d{1,3})\s+PATCHLEVEL *= *(\d{1,3}))", &major, &minor)) {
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

// A ref may hold an '@' too, as in HEAD@{1}.
SourceName SplitSource(const std::string& name) {
  std::error_code too_long;
  for (size_t at = name.find('@'); at != std::string::npos && !fs::exists(name, too_long);
       at = name.find('@', at + 1)) {
    if (at + 1 < name.size() && fs::is_directory(name.substr(0, at), too_long)) {
      return {name.substr(0, at), name.substr(at + 1)};
    }
  }
  return {name};
}

void CheckSource(const std::string& name, const fs::path& patches) {
  const std::vector<std::string> bases = BaseNames(patches);
  if (std::ranges::count(bases, name) > 0) {
    return;
  }
  if (const auto [path, ref] = SplitSource(name); !ref.empty()) {
    FindRevision(path, ref);
  } else if (fs::is_directory(name)) {
    RequireKernelTree(name, name);
  } else {
    Require(fs::is_regular_file(name),
            fmt::format("the kernel '{}' is not a directory, a tarball or a known base ({})", name,
                        fmt::join(bases, ", ")));
  }
}

Source LoadSource(const Store& store, const std::string& name, const fs::path& patches) {
  if (const auto [path, ref] = SplitSource(name); !ref.empty()) {
    const Revision revision = FindRevision(path, ref);
    store.Fetch(revision.tree, revision.objects, store.LastFetched());
    return Describe(store, revision.tree, path + "@" + revision.commit, Bases(patches));
  }
  const TreeId tree = std::ranges::count(BaseNames(patches), name) > 0
                          ? ImportTarball(store, FetchWith({DataDir() / "scripts/source", name}))
                      : fs::is_directory(name) ? ImportFolder(store, name)
                                               : ImportTarball(store, name);
  return Describe(store, tree, name, Bases(patches));
}

Revision FindRevision(const fs::path& folder, const std::string& name) {
  const auto ask = [&](const std::vector<std::string>& question, const std::string& otherwise) {
    Command git = Tool({"git", "rev-parse"}, folder);
    git.argv.insert(git.argv.end(), question.begin(), question.end());
    git.env.erase("HOME");  // for safe.directory
    const Output answer = Capture(git);
    Require(answer.status == 0, Trim(fmt::format("{}\n  {}", otherwise, Continued(answer.err))));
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

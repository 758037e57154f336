#include "kernel/workspace.h"

#include <algorithm>

#include "kernel/cache.h"
#include "kernel/meters.h"
#include "kernel/tools.h"
#include "util/paths.h"
#include "util/progress.h"
#include "util/regex.h"

namespace fraglab {
namespace {

// Holds the hash of what the objects were built from. Absent unless the last build succeeded.
constexpr const char* kBuilt = "built";
// Holds the tree for which .config was made. The options are part of the workspace's name.
constexpr const char* kConfigured = "configured";
// Exists from the start of a build until make ends of its own accord.
constexpr const char* kUnfinished = "unfinished";

fs::path LockOf(const fs::path& workspace) {
  return workspace.string() + ".lock";
}

// The oldest of the family: as a rule the stock kernel's, from which the others differ least.
std::optional<fs::path> FindRelative(const fs::path& parent, const std::string& family) {
  std::optional<fs::path> oldest;
  for (const fs::path& path : fs::directory_iterator(parent)) {
    if (FullMatch(path.filename().string(), RE2::QuoteMeta(family) + R"(-\w+)") &&
        (!oldest || fs::last_write_time(LockOf(path)) < fs::last_write_time(LockOf(*oldest)))) {
      oldest = path;
    }
  }
  return oldest;
}

// Sources are linked, which is safe because git replaces a file and never writes into it.
void CopyWorkspace(const fs::path& from, const fs::path& to) {
  Command link = Tool({"cp", "--archive", "--link", "--target-directory", to / "linux"});
  for (const fs::path& child : fs::directory_iterator(from / "linux")) {
    if (child.filename() != kBuildDir) {
      link.argv.push_back(child);
    }
  }
  Check(link);
  Check(Tool({"cp", "--archive", from / "linux" / kBuildDir, to / "linux"}));
  Check(Tool({"cp", "--archive", from / "index", to}));
  if (fs::exists(from / kUnfinished)) {
    Check(Tool({"cp", "--archive", from / kUnfinished, to}));
  }
}

// Only tools/ records absolute paths. Left as they are, they would have make
// rebuild objtool, and after it every object of the kernel.
void RelocateTools(const fs::path& tools, const fs::path& from, const fs::path& to) {
  if (!fs::exists(tools)) {
    return;
  }
  for (const fs::path& file : fs::recursive_directory_iterator(tools)) {
    if (file.extension() == ".cmd") {
      const fs::file_time_type time = fs::last_write_time(file);
      std::string text = ReadFile(file);
      RE2::GlobalReplace(&text, RE2::QuoteMeta(from.string()), to.string());
      WriteFile(file, text);
      fs::last_write_time(file, time);
    }
  }
}

}  // namespace

fs::path WorkspaceName::Folder() const {
  return fs::canonical(CacheDir()) / "workspaces" / (family + "-" + member);
}

Workspace::Workspace(const Store& store, const WorkspaceName& name)
    : store_(store), dir_(name.Folder()), lock_(LockOf(dir_)) {
  lock_.ShareWithChildren();
  if (!fs::exists(dir_)) {
    Create(name.family);
  }
  NoteUse(dir_);
}

// No deadlock: we wait only for a workspace that exists, whose holder therefore waits for none.
void Workspace::Create(const std::string& family) const {
  const fs::path draft = dir_.string() + ".draft";
  fs::remove_all(draft);
  fs::create_directories(draft / "linux");
  const std::optional<fs::path> relative = FindRelative(dir_.parent_path(), family);
  std::optional<FileLock> lock;
  if (relative) {
    lock.emplace(LockOf(*relative));
  }
  if (relative && fs::exists(*relative / "linux" / kBuildDir)) {
    RequireSpace(uint64_t{600} << 20, "another kernel variant");
    CopyWorkspace(*relative, draft);
    RelocateTools(draft / "linux" / kBuildDir / "tools", *relative, dir_);
  } else {
    RequireSpace(uint64_t{2500} << 20, "a kernel build");
  }
  fs::rename(draft, dir_);
}

// A killed compiler leaves half an object that make takes for a whole one.
void Workspace::Repair() const {
  Say("the last build here was cut short: discarding what it wrote");
  fs::remove(dir_ / kConfigured);
  store_.RemoveStrays(work(), kBuildDir);
  if (!fs::exists(objects())) {
    return;
  }
  const fs::file_time_type start = fs::last_write_time(dir_ / kUnfinished);
  for (fs::recursive_directory_iterator entry(objects()), end; entry != end; ++entry) {
    if (entry->path() == objects() / "include/config") {
      // The times of these files are make's only record of which options changed.
      entry.disable_recursion_pending();
    } else if (fs::is_regular_file(entry->symlink_status()) && entry->last_write_time() >= start) {
      fs::remove(*entry);
    }
  }
}

void Workspace::Configure(const TreeId& tree, const Config& config, const Kbuild& kbuild) const {
  const auto is_c = [](const std::string& file) {
    return PartialMatch(file, R"(\.[chS]$)") && !file.starts_with("scripts/");
  };
  if (fs::exists(dir_ / kConfigured) &&
      std::ranges::all_of(store_.ChangedFiles(ReadFile(dir_ / kConfigured), tree), is_c)) {
    return;
  }
  fs::remove(dir_ / kConfigured);
  const fs::path fragment = dir_ / "guest.config";
  WriteFile(fragment, config.Text());
  kbuild.Make({"tinyconfig"});
  kbuild.Run({sources() / "scripts/kconfig/merge_config.sh", "-m", "-O", objects(),
              objects() / ".config", fragment});
  kbuild.Make({"olddefconfig"});
  ReplaceFile(dir_ / kConfigured, tree);
}

void Workspace::Build(const TreeId& tree, const Config& config, const std::string& state,
                      const Kbuild& kbuild, const std::string& title) const {
  if (fs::exists(dir_ / kBuilt) && ReadFile(dir_ / kBuilt) == state) {
    return;
  }
  const bool cold = !fs::exists(objects());
  const Step step(title + (cold ? " from scratch" : ""),
                  BuildMeter(sources(), dir_ / kUnfinished, kbuild.log()));
  fs::remove(dir_ / kBuilt);
  if (fs::exists(dir_ / kUnfinished)) {
    Repair();
  }
  ReplaceFile(dir_ / kUnfinished, "");
  store_.CheckOut(tree, work());
  try {
    Configure(tree, config, kbuild);
    config.RequireTaken(Config(objects() / ".config"));
    kbuild.Make({"vmlinux", "modules"});
  } catch (const Error& error) {
    // After a compile error the other objects are sound, and the next try should keep them.
    if (error.code() == ExitCode::kBadInput) {
      fs::remove(dir_ / kUnfinished);
    }
    throw;
  }
  fs::remove(dir_ / kUnfinished);
  ReplaceFile(dir_ / kBuilt, state);
}

}  // namespace fraglab

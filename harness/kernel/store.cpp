#include "kernel/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "kernel/cache.h"
#include "kernel/diff_steps.h"
#include "kernel/tools.h"
#include "util/hash.h"
#include "util/paths.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Debian's top .gitignore ends in "/*". Patterns on the command line outrank
// it, so these take that line back and restate the others for the top level.
std::vector<std::string> TopLevelExcludes(const fs::path& root) {
  const std::string text = fs::exists(root / ".gitignore") ? ReadFile(root / ".gitignore") : "";
  const std::vector<std::string_view> lines = Lines(text);
  const auto everything = std::ranges::find(lines, "/*");
  if (everything == lines.end()) {
    return {};
  }
  std::vector<std::string> options = {"--exclude=!/*"};
  for (auto line = lines.begin(); line != everything; ++line) {
    std::string negation;
    std::string name;
    if (FullMatch(std::string(*line), "(!?)/?([^#/][^/]*/?)", &negation, &name)) {
      options.push_back("--exclude=" + negation.append("/").append(name));
    }
  }
  return options;
}

// Git's own lock outlives a kill, and the caller's makes it needless.
void UnlockIndex(const WorkTree& work) {
  fs::remove(work.index.string() + ".lock");
}

Series InSteps(const Series& entries) {
  Series series;
  for (const Patch& entry : entries) {
    std::vector<std::string_view> steps = StepsOf(entry.text, entry.path);
    if (entry.reversed) {
      std::ranges::reverse(steps);
    }
    for (const std::string_view step : steps) {
      series.push_back({entry.path, std::string(step), entry.strip, entry.reversed});
    }
  }
  return series;
}

}  // namespace

Store::Store() : dir_(CacheDir() / "sources") {
  Produce(dir_, [](const fs::path& draft) {
    Command init = Tool({"git", "init", "--quiet", "--bare", "--template=", draft});
    init.env["GIT_CONFIG_NOSYSTEM"] = "1";
    Check(init);
    // Outranks a tree's own .gitattributes, so that bytes go in and come out unchanged.
    fs::create_directory(draft / "info");
    WriteFile(draft / "info/attributes", "* -text -ident -filter -working-tree-encoding\n");
  });
  NoteUse(dir_);
}

// Tool() passes on no HOME, so git finds no settings of the user's.
Command Store::Git(const std::vector<std::string>& arguments, const WorkTree& work) const {
  Command git = Tool({"git", "-c", "core.compression=0"}, work.files.empty() ? dir_ : work.files);
  git.argv.insert(git.argv.end(), arguments.begin(), arguments.end());
  git.env["GIT_CONFIG_NOSYSTEM"] = "1";
  git.env["GIT_DIR"] = dir_;
  if (!work.files.empty()) {
    git.env["GIT_WORK_TREE"] = work.files;
  }
  if (!work.index.empty()) {
    git.env["GIT_INDEX_FILE"] = work.index;
  }
  return git;
}

TreeId Store::Import(const WorkTree& work) const {
  UnlockIndex(work);
  std::vector<std::string> list = TopLevelExcludes(work.files);
  list.insert(list.begin(), {"ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"});
  // One reads every folder, and the other the times of every file.
  auto added = std::async(std::launch::async, [&] { return Check(Git(list, work)); });
  const std::string paths = Check(Git({"diff-files", "-z", "--name-only"}, work)) + added.get();
  Check(Git({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, work), paths);
  return TreeId(Trim(Check(Git({"write-tree"}, work))));
}

void Store::Fetch(const TreeId& tree, const fs::path& objects, const TreeId& similar) const {
  Produce(dir_ / "fetched" / tree, [&](const fs::path& draft) {
    // Through a link, as git gives ':' and '"' in the path a meaning.
    fs::create_directory_symlink(objects, draft / "objects");
    Command pack = Git({"pack-objects", "--quiet", "--revs", "--window=0", "objects/pack/pack"});
    pack.env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = draft / "objects";
    const Output output = Capture(pack, tree + (similar.empty() ? "" : "\n^" + similar) + "\n");
    if (output.status != 0) {
      throw HarnessError(
          fmt::format("cannot read that commit: {}\n  In a partial clone, `git archive REV "
                      ">/dev/null` fetches "
                      "what is missing",
                      Continued(output.err)));
    }
    fs::remove(draft / "objects");
  });
}

TreeId Store::LastFetched() const {
  fs::directory_entry last;
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(dir_ / "fetched", none)) {
    if (!entry.path().has_extension() &&
        (last.path().empty() || entry.last_write_time() > last.last_write_time())) {
      last = entry;
    }
  }
  return last.path().filename();
}

// Each git reads and writes the index of the whole kernel, so one for the series is much quicker.
bool Store::ApplyAll(const Series& series, const WorkTree& work) const {
  const TempDir scratch;
  Command apply = Git({"apply", "--cached", "--whitespace=nowarn"}, work);
  for (const Patch& patch : series) {
    if (patch.strip != Patch().strip || patch.reversed) {
      return false;
    }
    apply.argv.push_back(scratch.path() / std::to_string(apply.argv.size()));
    WriteFile(apply.argv.back(), patch.text);
  }
  return Capture(apply).status == 0;
}

void Store::ApplyOne(const Patch& patch, const WorkTree& work) const {
  Command apply = Git({"apply", "--cached", "--whitespace=nowarn", patch.strip}, work);
  if (patch.reversed) {
    apply.argv.emplace_back("--reverse");
  }
  const Output output = Capture(apply, patch.text);
  if (output.status == 0) {
    return;
  }
  if (output.status > 128 || PartialMatch(output.err, "No space left|quota exceeded")) {
    throw HarnessError("cannot apply " + patch.path.string() + ": " + Continued(output.err));
  }
  apply.argv.insert(apply.argv.end(), {patch.reversed ? "--no-reverse" : "--reverse", "--check"});
  const bool present = Capture(apply, patch.text).status == 0;
  throw BadInput(ExplainRejection(patch, output.err) +
                 (present ? "\n  The source already has this change." : ""));
}

TreeId Store::Apply(const TreeId& tree, const Series& entries) const {
  const Series series = InSteps(entries);
  Hasher key;
  key.Add(tree);
  for (const Patch& patch : series) {
    key.Add(patch.strip + (patch.reversed ? " -R" : "")).Add(patch.text);
  }
  const fs::path memo = dir_ / "applied" / key.Hex();
  Produce(memo, [&](const fs::path& draft) {
    const WorkTree work{.index = draft / "index"};
    Check(Git({"read-tree", tree}, work));
    if (!ApplyAll(series, work)) {
      for (const Patch& patch : series) {
        ApplyOne(patch, work);
      }
    }
    WriteFile(draft / "tree", Trim(Check(Git({"write-tree"}, work))));
    fs::remove(work.index);
  });
  return ReadFile(memo / "tree");
}

void Store::CheckOut(const TreeId& tree, const WorkTree& work) const {
  UnlockIndex(work);
  // Linking a file into another workspace changes its ctime, but not its content.
  Check(Git({"-c", "core.trustCtime=false", "-c", "checkout.workers=0", "read-tree", "-u",
             "--reset", tree},
            work));
}

void Store::RemoveStrays(const WorkTree& work, const std::string& keep) const {
  Check(Git({"clean", "-fdxq", "--exclude=/" + keep}, work));
}

std::string Store::Read(const TreeId& tree, const std::string& path) const {
  return Check(Git({"cat-file", "blob", tree + ":" + path}));
}

std::vector<std::string> Store::ChangedFiles(const TreeId& from, const TreeId& to) const {
  const std::string names = Check(Git({"diff-tree", "-r", "--name-only", from, to}));
  const std::vector<std::string_view> lines = Lines(names);
  return {lines.begin(), lines.end()};
}

}  // namespace fraglab

#include "campaign/run_folder.h"

#include <fmt/format.h>

#include "ownership/runs.h"
#include "util/progress.h"

namespace fraglab {
namespace {

fs::path CreateNumbered(const std::string& stem) {
  fs::path folder = stem;
  for (int number = 2; !fs::create_directory(folder); ++number) {
    folder = fmt::format("{}-{}", stem, number);
  }
  return folder;
}

void MoveEarlierRun(const fs::path& folder) {
  const std::vector<fs::path> parts = PartsOfRun(folder);
  if (parts.empty()) {
    return;
  }
  const fs::path aside = CreateNumbered(folder / "earlier");
  for (const fs::path& part : parts) {
    fs::rename(part, aside / part.filename());
  }
  Say(fmt::format("moved the run that was in {} to {}", folder.string(), aside.string()));
}

}  // namespace

void CreateResultsFolder(const fs::path& folder) {
  if (fs::create_directories(folder)) {
    WriteFile(folder / ".gitignore", "*\n");
  }
}

fs::path CreateRunFolder(const fs::path& out, const std::string& started, const fs::path& results) {
  if (!out.empty()) {
    fs::create_directories(out);
    MoveEarlierRun(out);
    return out;
  }
  CreateResultsFolder(results);
  std::string name = started;
  std::erase(name, ':');
  fs::path folder = CreateNumbered(results / name);
  if (!IsReplaceable(results / "latest", Product::kLatestLink)) {
    Say(fmt::format("leaving {} alone, as fraglab did not make it", (results / "latest").string()));
    return folder;
  }
  const TempDir scratch(results);
  fs::create_directory_symlink(folder.filename(), scratch.path() / "latest");
  fs::rename(scratch.path() / "latest", results / "latest");
  return folder;
}

}  // namespace fraglab

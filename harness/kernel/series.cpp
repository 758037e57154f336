#include "kernel/series.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "kernel/mailbox.h"
#include "util/text.h"

namespace fraglab {
namespace {

Patch ReadEntry(const fs::path& folder, const std::vector<std::string_view>& words,
                const std::string& where) {
  Patch patch{.path = folder / words[0]};
  for (size_t i = 1; i < words.size() && !words[i].starts_with('#'); ++i) {
    patch.strip = words[i];
    if (!RE2::FullMatch(patch.strip, "-p[0-9]")) {
      throw BadInput(
          fmt::format("{}: unexpected '{}': only -pN may follow a patch's name", where, words[i]));
    }
  }
  if (!fs::is_regular_file(patch.path)) {
    throw BadInput(fmt::format("{}: there is no patch {}", where, patch.path.string()));
  }
  patch.text = ReadPatchText(patch.path);
  return patch;
}

Series ReadQuilt(const fs::path& list) {
  const std::string text = ReadPatchText(list);
  Series series;
  int number = 0;
  for (const std::string_view line : Lines(text)) {
    ++number;
    const std::vector<std::string_view> words = Words(line);
    if (!words.empty() && !words[0].starts_with('#')) {
      series.push_back(
          ReadEntry(list.parent_path(), words, fmt::format("{}:{}", list.string(), number)));
    }
  }
  if (series.empty()) {
    throw BadInput(list.string() + " lists no patches");
  }
  return series;
}

}  // namespace

Series ReadSeries(const fs::path& path) {
  Require(fs::exists(path), "there is no series " + path.string());
  if (!fs::is_directory(path)) {
    Require(fs::is_regular_file(path), path.string() + " can be read only once: save it as a file");
    return path.filename() == "series" ? ReadQuilt(path) : ReadMailboxes({path}, path);
  }
  if (fs::is_regular_file(path / "series")) {
    return ReadQuilt(path / "series");
  }
  std::vector<fs::path> files(fs::directory_iterator(path), {});
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".patch"; });
  Require(!files.empty(),
          path.string() + " is not a series: it has neither a file `series` nor any *.patch");
  std::ranges::sort(files);
  return ReadMailboxes(files, path);
}

}  // namespace fraglab

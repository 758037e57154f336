#include "kernel/series.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/thread.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

Patch ReadEntry(const fs::path& folder, const std::vector<std::string_view>& words,
                const std::string& where) {
  Patch patch{.path = folder / words[0]};
  for (size_t i = 1; i < words.size() && !words[i].starts_with('#'); ++i) {
    if (words[i] == "-R") {
      patch.reversed = true;
      continue;
    }
    patch.strip = words[i];
    Require(FullMatch(patch.strip, "-p[0-9]"),
            fmt::format("{}: unexpected '{}': only -pN and -R may follow a patch's name", where,
                        words[i]));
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
    // SUSE's series.conf turns an entry off with "-", and makes it conditional with "+NAME".
    if (words.empty() || words[0].starts_with('#') || words[0] == "-") {
      continue;
    }
    const std::string where = fmt::format("{}:{}", list.string(), number);
    Require(!PartialMatch(words[0], "^[-+]") || fs::exists(list.parent_path() / words[0]),
            fmt::format("{}: whether this patch applies depends on the guard '{}': remove the "
                        "guard, or the line",
                        where, words[0]));
    series.push_back(ReadEntry(list.parent_path(), words, where));
  }
  if (series.empty()) {
    throw BadInput(list.string() + " lists no patches");
  }
  return series;
}

bool IsList(const fs::path& file) {
  if (!FullMatch(file.filename().native(), R"((?i)series([-._].*)?|.*\.series)")) {
    return false;
  }
  const std::string text = ReadPatchText(file);
  return !HasDiff(text) && !PartialMatch(text, "(?m)^Subject: ");
}

// By name, and without the hidden ones.
std::vector<fs::path> FilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  if (fs::is_directory(folder)) {
    files.assign(fs::directory_iterator(folder), {});
  }
  std::erase_if(files, [](const fs::path& file) { return file.filename().native()[0] == '.'; });
  std::ranges::sort(files);
  return files;
}

Series ReadMaildir(const fs::path& path) {
  std::vector<Mail> mails;
  for (const char* folder : {"cur", "new"}) {
    for (const fs::path& file : FilesIn(path / folder)) {
      std::ranges::move(ReadMailbox(file), std::back_inserter(mails));
    }
  }
  return SeriesOfThread(mails, path);
}

Series ReadFolder(const fs::path& path) {
  std::map<std::string, std::vector<fs::path>> kinds;
  for (const fs::path& file : FilesIn(path)) {
    if (std::string kind;
        FullMatch(file.filename().native(),
                  RE2(R"((?is).*\.(patch|diff|eml|mbo?x)(?:\.(?:gz|bz2|xz|zst))?)", RE2::Latin1),
                  &kind)) {
      std::ranges::transform(kind, kind.begin(), [](unsigned char c) { return std::tolower(c); });
      kinds[kind].push_back(file);
    }
  }
  Require(!kinds.empty(),
          path.string() + " is not a series: it has neither a file `series` nor any *.patch");
  Require(kinds.size() == 1,
          fmt::format("{} has both *.{} and *.{}, so what belongs to the series is ambiguous: "
                      "list the patches in a file `series`",
                      path.string(), kinds.begin()->first, kinds.rbegin()->first));
  return SeriesOfFiles(kinds.begin()->second, path);
}

}  // namespace

Series ReadSeries(const fs::path& path) {
  Require(fs::exists(path), "there is no series " + path.string());
  if (!fs::is_directory(path)) {
    Require(fs::is_regular_file(path), path.string() + " can be read only once: save it as a file");
    return IsList(path) ? ReadQuilt(path) : SeriesOfThread(ReadMailbox(path), path);
  }
  for (const char* list : {"series", "series.conf"}) {
    if (fs::is_regular_file(path / list)) {
      return ReadQuilt(path / list);
    }
  }
  const bool maildir = fs::is_directory(path / "cur") && fs::is_directory(path / "new");
  return maildir ? ReadMaildir(path) : ReadFolder(path);
}

}  // namespace fraglab

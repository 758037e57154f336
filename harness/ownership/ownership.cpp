#include "ownership/ownership.h"

#include <fmt/format.h>

#include "integrity/identify.h"
#include "integrity/journal.h"
#include "result/json.h"
#include "util/interrupt.h"
#include "util/regex.h"

namespace fraglab {
namespace {

bool Begins(const fs::path& path, const std::string& pattern) {
  Reader reader(path, Reader::View::kCached);
  return PartialMatch(reader.Read(0, 1024).bytes, RE2("^" + pattern, RE2::Latin1));
}

bool IsPage(const fs::path& path, const std::string& title) {
  return Begins(path, R"(<!DOCTYPE html>\n<html lang="en">\n<head>\n(<meta .*/>\n){3}<title>)" +
                          title + R"(</title>\n<style>)");
}

bool IsMadeAs(const fs::path& path, Product product) {
  const std::string name = path.filename();
  switch (product) {
    case Product::kWrittenFile: {
      Reader reader(path);
      return HoldsOnlyItsOwnBlocks(reader);
    }
    case Product::kFilesPage:
      return IsPage(path, "fraglab (scan|verify)");
    case Product::kIndex:
      return IsPage(path, "fraglab nights: .*");
    case Product::kReport:
      return IsPage(path, "fraglab: .*");
    case Product::kJunit:
      return Begins(path, R"(<\?xml version="1.0"\?>\n<testsuites name="fraglab" time=)");
    case Product::kKtap:
      // Other programs write the same, so it counts only beside a run.
      return Begins(path, R"(KTAP version 1\n1\.\.\d+\n(  KTAP version 1\n  # Subtest: |$))") &&
             IsMadeAs(path.parent_path() / "run.json", Product::kRun);
    case Product::kRun:
      return !LoadRun(path.parent_path()).started.empty();
    case Product::kTrial:
      if (name.ends_with(".events.jsonl")) {
        return Begins(path, R"(\{"time":[\d.e-]+,"guest":"\w*","event":)");
      }
      if (path.extension() == ".toml") {
        return Begins(path, kReproducerHeading);
      }
      return path.extension() == ".json" && LoadTrial(path).id + ".json" == name;
    case Product::kConsole:
      return FullMatch(
                 (path.parent_path().filename() / name).native(),
                 R"((.+-\d+(-mtu\d+|-try\d+)?/(client\d?|server)(\.first-try)?|consoles/(kunit|kselftest)-.+)\.log)") &&
             Begins(path, R"((\[ *[\d.]+\] *)?Linux version \S+ \(fraglab@)");
    case Product::kLock:
    case Product::kLatestLink:
      break;
  }
  return false;
}

// Format 1 does not name its file, so there the file's blocks must be of the journal's write.
bool IsJournalOf(const fs::path& journal, const fs::path& file) {
  if (Begins(journal, JournalGreeting(journal, file) + "\n")) {
    return true;
  }
  if (!Begins(journal, "fraglab-journal 1\n") || !fs::exists(file)) {
    return false;
  }
  Reader reader(file);
  if (!reader.HasData(0, reader.size())) {
    return true;  // all of it was lost
  }
  const std::optional<WritePlan> plan = Identify(reader);
  return plan && Begins(journal,
                        fmt::format(".*\nplan seed {} size {} ", plan->file.seed, plan->file.size));
}

bool HoldsNothing(const fs::path& path) {
  return !fs::exists(path) || (fs::is_regular_file(path) && fs::file_size(path) == 0);
}

}  // namespace

bool IsReplaceable(const fs::path& path, Product product) {
  if (product == Product::kLatestLink) {
    return fs::is_symlink(path)
               ? FullMatch(fs::read_symlink(path).native(), R"([\d-]{10}T\d{6}Z(-\d+)?)")
               : !fs::exists(path);
  }
  try {
    return HoldsNothing(path) || (fs::is_regular_file(path) && IsMadeAs(path, product));
  } catch (const Error&) {
    ThrowIfInterrupted();
    return false;  // what cannot be read cannot be told
  }
}

void RequireReplaceable(const fs::path& path, Product product) {
  Require(IsReplaceable(path, product),
          fmt::format("{} exists, and is not known to be what fraglab wrote there, so it will not "
                      "replace it: move it, or choose another place",
                      path.string()));
}

void ReplaceOurs(const fs::path& path, Product product, std::string_view content) {
  RequireReplaceable(path, product);
  ReplaceFile(path, content);
}

void RequireOverwritable(const fs::path& file, const fs::path& journal, bool force) {
  const bool kept = !journal.empty() && !fs::is_fifo(journal);
  for (const fs::path& path : {file, kept ? journal : file}) {
    Require(!fs::exists(path) || fs::is_regular_file(path),
            path.string() + " is not a regular file");
  }
  if (force) {
    return;
  }
  Require(!kept || HoldsNothing(journal) || IsJournalOf(journal, file),
          fmt::format("{} exists, and is not the journal of {}: --force overwrites it",
                      journal.string(), file.string()));
  Require(IsReplaceable(file, Product::kWrittenFile),
          fmt::format("{} exists, and fraglab did not write it, or not all of it: --force "
                      "overwrites it",
                      file.string()));
}

void RemoveOurs(const fs::path& path, Product product) {
  if (!fs::is_symlink(path) && IsReplaceable(path, product)) {
    fs::remove(path);
  }
}

}  // namespace fraglab

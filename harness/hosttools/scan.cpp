#include "scan/scan.h"

#include "hosttools/commands.h"
#include "scan/walk.h"

namespace fraglab {
namespace {

// Where `path`, which is in or at `root`, is in the other tree.
fs::path Counterpart(const fs::path& path, const fs::path& root, const fs::path& other) {
  if (path != root) {
    return other / path.lexically_relative(root);
  }
  return fs::is_directory(other) ? other / path.filename() : other;
}

void CheckCopy(const ScanOptions& options) {
  if (!fs::exists(options.against)) {
    throw BadInput("--against: " + options.against.string() + " does not exist");
  }
  if (options.paths.size() > 1) {
    throw BadInput("--against is the copy of one file or directory, so name only one");
  }
  if (fs::is_directory(options.paths[0]) && !fs::is_directory(options.against)) {
    throw BadInput("the copy of a directory must be a directory");
  }
  std::error_code absent;
  Require(
      !fs::equivalent(options.paths[0], options.against, absent) &&
          !fs::equivalent(options.paths[0], options.against / options.paths[0].filename(), absent),
      "--against names what is to be scanned, and not a copy of it");
}

// Returns whether it had a copy.
bool ScanFile(const fs::path& copy_path, std::optional<uint64_t> least, FileSummary& file,
              const FindingSink& sink) {
  Reader reader(file.path);
  std::optional<Reader> copy;
  if (!copy_path.empty() && fs::exists(copy_path) && !fs::equivalent(copy_path, file.path)) {
    copy.emplace(copy_path);
  } else if (!copy_path.empty()) {
    file.note = "it has no copy, so it is judged by its shape";
    file.uncompared = true;
  }
  file.Resize(std::max(reader.size(), copy ? copy->size() : 0));
  Scan(file.path, reader, copy ? &*copy : nullptr, least, sink);
  return copy.has_value();
}

void FindAbsent(const fs::path& root, const fs::path& copies, const Walker& walker,
                FileResults& results) {
  const auto visit = [&](const fs::path& copy) {
    const fs::path path = Counterpart(copy, copies, root);
    if (std::error_code ignored; fs::status(path, ignored).type() == fs::file_type::not_found) {
      results.Check(path, [&](FileSummary& file, const FindingSink& sink) {
        file.Resize(fs::file_size(copy));
        sink({{0, file.size, DamageKind::kMissing}, Finding::kCertain, "only the copy exists"});
      });
    }
  };
  Walk(copies, {visit, walker.trouble});
}

}  // namespace

ExitCode ScanCommand(const ScanOptions& options) {
  if (options.least == 0) {
    throw BadInput("--min must be at least 1 byte");
  }
  const bool compare = !options.against.empty();
  if (compare) {
    CheckCopy(options);
  }
  FileResults results(options.output, true);
  bool misnamed = false;
  for (const fs::path& root : options.paths) {
    bool seen = false;
    bool compared = false;
    const auto visit = [&](const fs::path& path) {
      seen = true;
      results.Check(path, [&](FileSummary& file, const FindingSink& sink) {
        compared |= ScanFile(compare ? Counterpart(path, root, options.against) : "", options.least,
                             file, sink);
      });
    };
    const Walker walker{visit, [&](const fs::path& path, const std::string& error) {
                          seen = true;
                          misnamed = misnamed || path == root;
                          results.Trouble(path, error);
                        }};
    Walk(root, walker);
    if (compare && !misnamed && fs::is_directory(root)) {
      FindAbsent(root, options.against, walker, results);
    }
    // A mount that is not there looks like this.
    if (!seen) {
      results.Trouble(root, "nothing was read: it holds no regular file");
    } else if (compare && !compared && !misnamed) {
      results.Trouble(options.against, "nothing was compared: it holds a copy of no file");
    }
  }
  const FilesSummary& summary = results.Finish();
  if (summary.damaged > 0) {
    return ExitCode::kFinding;
  }
  if (misnamed) {
    return ExitCode::kBadInput;
  }
  return summary.unreadable > 0 ? ExitCode::kInconclusive : ExitCode::kOk;
}

}  // namespace fraglab

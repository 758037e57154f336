// The one rule for whatever replaces or deletes a file outside a scratch folder: fraglab must have
// made it, for the same purpose, and must be able to tell. An absent or empty file has nothing to
// lose. runs.h and cache_entries.h apply the rule to directories.
#pragma once

#include <string_view>

#include "util/files.h"

namespace fraglab {

inline constexpr const char* kReproducerHeading = "# Saved by fraglab hunt\n\n";

enum class Product {
  kWrittenFile,
  kFilesPage,  // of `scan --html` or `verify --html`
  kIndex,
  kReport,
  kJunit,
  kKtap,
  kRun,
  kTrial,
  kConsole,
  kLock,
  kLatestLink,
};

bool IsReplaceable(const fs::path& path, Product product);
// These throw a BadInput that names the file.
void RequireReplaceable(const fs::path& path, Product product);
void ReplaceOurs(const fs::path& path, Product product, std::string_view content);
// For `fraglab write`. A journal, which may be empty, must be that of `file` and not another's.
// With `force` it is enough that they are no devices or directories.
void RequireOverwritable(const fs::path& file, const fs::path& journal, bool force);

// Leaves anything else, and so a symbolic link too.
void RemoveOurs(const fs::path& path, Product product);

}  // namespace fraglab

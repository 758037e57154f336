// Whole-file I/O and scratch folders. Every failure names the path and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "util/error.h"
#include "util/fd.h"

namespace fraglab {

namespace fs = std::filesystem;

// open(2) with O_CLOEXEC.
Fd Open(const fs::path& path, int flags, ExitCode on_error = ExitCode::kHarnessError);
std::string ReadAll(int fd, const std::string& name, ExitCode on_error = ExitCode::kHarnessError);
void WriteAll(int fd, std::string_view data, const std::string& name);

std::string ReadFile(const fs::path& path, ExitCode on_error = ExitCode::kHarnessError);
// In place, so it also serves /proc and /sys.
void WriteFile(const fs::path& path, std::string_view data);
// Readers see the old content or the new, even after a crash or on a full disk. As with a write in
// place, a symbolic link is followed, and the file keeps its mode and, if it may, its owner.
void ReplaceFile(const fs::path& path, std::string_view data);

// A new folder, removed with its content on destruction.
class TempDir {
 public:
  explicit TempDir(const fs::path& parent = fs::temp_directory_path());
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace fraglab

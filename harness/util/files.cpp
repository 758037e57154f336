#include "util/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace fraglab {

Fd Open(const fs::path& path, int flags, ExitCode on_error) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!fd) {
    throw SystemError("cannot open " + path.string(), on_error);
  }
  return fd;
}

std::string ReadAll(int fd, const std::string& name, ExitCode on_error) {
  std::string data;
  std::array<char, 65536> buffer;
  while (const ssize_t n = ::read(fd, buffer.data(), buffer.size())) {
    if (n > 0) {
      data.append(buffer.data(), n);
    } else if (errno != EINTR) {
      throw SystemError("cannot read " + name, on_error);
    }
  }
  return data;
}

void WriteAll(int fd, std::string_view data, const std::string& name) {
  while (!data.empty()) {
    const ssize_t n = ::write(fd, data.data(), data.size());
    if (n >= 0) {
      data.remove_prefix(n);
    } else if (errno != EINTR) {
      throw SystemError("cannot write " + name);
    }
  }
}

std::string ReadFile(const fs::path& path, ExitCode on_error) {
  return ReadAll(Open(path, O_RDONLY, on_error).get(), path, on_error);
}

void WriteFile(const fs::path& path, std::string_view data) {
  WriteAll(Open(path, O_WRONLY | O_CREAT | O_TRUNC).get(), data, path);
}

void ReplaceFile(const fs::path& path, std::string_view data) {
  // This throws for a loop of links, but stops at one that dangles.
  fs::path target = fs::weakly_canonical(fs::absolute(path));
  while (fs::is_symlink(target)) {
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  }
  const TempDir scratch(target.parent_path());
  const fs::path draft = scratch.path() / "draft";
  const Fd fd = Open(draft, O_WRONLY | O_CREAT);
  WriteAll(fd.get(), data, path);
  if (struct stat old = {}; ::stat(target.c_str(), &old) == 0) {
    // Another group must not inherit the rights of the one that is lost.
    const bool same_group =
        ::fchown(fd.get(), old.st_uid, old.st_gid) == 0 || ::fchown(fd.get(), -1, old.st_gid) == 0;
    ::fchmod(fd.get(), old.st_mode & (same_group ? 0777 : 0707));
  }
  if (::fsync(fd.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) {
    throw SystemError("cannot write " + path.string());
  }
}

TempDir::TempDir(const fs::path& parent) {
  std::string name = parent / "fraglab-tmp.XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw SystemError("cannot write in " + parent.string());
  }
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace fraglab

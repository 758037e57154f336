#include "util/paths.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

namespace fraglab {
namespace {

fs::path ProgramPath() {
  return fs::read_symlink("/proc/self/exe");
}

}  // namespace

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path DataDir() {
  return fs::weakly_canonical(ProgramPath().parent_path() / "fraglab-data");
}

fs::path CacheDir() {
  const char* xdg = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  fs::path dir;
  // The XDG specification says to ignore a relative path.
  if (xdg != nullptr && xdg[0] == '/') {
    dir = xdg;
  } else if (home != nullptr && home[0] == '/') {
    dir = fs::path(home) / ".cache";
  } else {
    throw BadInput("no place for the cache: set XDG_CACHE_HOME or HOME to an absolute path");
  }
  fs::create_directories(dir);
  dir /= "fraglab";
  if (::mkdir(dir.c_str(), 0700) != 0 && errno != EEXIST) {
    throw SystemError("cannot create " + dir.string());
  }
  return dir;
}

fs::path AgentPath() {
  return ProgramPath().parent_path() / "fraglab-agent";
}

}  // namespace fraglab

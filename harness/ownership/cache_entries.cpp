#include "ownership/cache_entries.h"

#include <algorithm>

#include "util/regex.h"

namespace fraglab {

// Paths from the top of the cache. Whatever adds a kind of entry must add it here.
bool IsCacheEntry(const fs::path& cache, const fs::path& path) {
  static const RE2 named(
      R"((kernels|images|snapshots|packages)/([\da-f]{32}(\.lock|\.use|\.draft)?|prune\.(lock|trash)))"
      R"(|workspaces/.+-[\da-f]{8}-[\da-f]{8}(\.lock|\.draft)?)"
      R"(|logs/[\w-]+-[\da-f]{12})"
      R"(|bisect/([\d-]{10}T\d{6}Z(-\d+)?|latest|\.gitignore))"
      R"(|downloads/(lock|draft|linux-source-[\w.~+-]+\.tar\.xz|[a-z]+-(amd64|arm64)))"
      R"(|lint/\d+\.\d+)"
      R"(|ccache/([\da-f]|tmp|lock|CACHEDIR\.TAG))"
      R"(|sources\.(lock|draft)|within-limit)"
      R"(|fraglab-tmp\.\w{6})");
  const std::string name = path.lexically_relative(cache);
  if (name == "sources") {
    return fs::exists(path / "objects") && fs::exists(cache / "sources.lock");
  }
  if (name == "accelerator") {
    return fs::is_regular_file(path) && fs::file_size(path) < 4096 &&
           PartialMatch(ReadFile(path), R"(^[\da-f-]{36}\n)");
  }
  return FullMatch(name, named);
}

std::vector<fs::path> CacheEntries(const fs::path& cache) {
  std::vector<fs::path> entries;
  for (fs::recursive_directory_iterator entry(cache, fs::directory_options::skip_permission_denied),
       end;
       entry != end; ++entry) {
    const bool ours = IsCacheEntry(cache, *entry);
    if (ours) {
      entries.push_back(*entry);
    }
    if (ours || entry.depth() > 0) {
      entry.disable_recursion_pending();
    }
  }
  // "sources" is known by its lock, which therefore goes after it.
  std::ranges::sort(entries);
  return entries;
}

}  // namespace fraglab

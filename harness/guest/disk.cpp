#include "guest/disk.h"

#include <fmt/format.h>

#include "image/guest_root.h"
#include "kernel/cache.h"
#include "util/hash.h"
#include "util/paths.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr uint64_t kMostShared = uint64_t{4} << 30;
constexpr uint64_t kRoomToWrite = 512 << 20;
constexpr size_t kSharesKept = 8;

void MakeExt4(const fs::path& image, uint64_t bytes, std::vector<std::string> argv = {}) {
  // An ordinary user's PATH lacks sbin.
  argv.insert(argv.begin(),
              {"/sbin/mke2fs", "-q", "-t", "ext4", "-b", "4096", "-O", "^metadata_csum"});
  argv.insert(argv.end(), {image, fmt::format("{}K", bytes >> 10)});
  Check({argv});
}

}  // namespace

void CreateScratchDisk(const fs::path& image, uint64_t bytes) {
  MakeExt4(image, bytes);
}

fs::path ShareImage(const std::vector<fs::path>& directories) {
  const fs::path program = fs::canonical("/proc/self/exe");
  uint64_t bytes = 0;
  uint64_t files = 0;
  Hasher key;
  for (const fs::path& directory : directories) {
    try {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
        bytes += 4096 + (fs::is_regular_file(entry.symlink_status()) ? entry.file_size() : 0);
        ++files;
        Require(bytes <= kMostShared, fmt::format("cannot share {}: the limit is {}",
                                                  directory.string(), FormatSize(kMostShared)));
      }
      key.AddTree(directory);
    } catch (const fs::filesystem_error& error) {
      throw BadInput(fmt::format("cannot share {}: {}", directory.string(), error.what()));
    }
  }
  const fs::path entry = CacheDir() / "images" / key.AddFile(program).Hex();
  ProduceRecent(entry, kSharesKept, [&](const fs::path& draft) {
    RequireSpace(2 * bytes, "a copy of what is shared");
    const TempDir tree(draft);
    fs::create_directory(tree.path() / "host");
    fs::copy_file(program, tree.path() / "host/fraglab");
    for (const auto& [name, path] : HostLibraries(program)) {
      fs::copy_file(path, tree.path() / "host" / name);
    }
    for (size_t i = 0; i < directories.size(); ++i) {
      Check({{"cp", "--recursive", "--reflink=auto", "--preserve=mode,timestamps", "--",
              directories[i] / ".", tree.path() / std::to_string(i)}});
    }
    Check({{"chmod", "--recursive", "u+w", tree.path()}});
    MakeExt4(draft / "shares", bytes + bytes / 8 + kRoomToWrite,
             {"-O", "^has_journal", "-N", std::to_string(files + 16384), "-d", tree.path()});
  });
  return entry / "shares";
}

}  // namespace fraglab

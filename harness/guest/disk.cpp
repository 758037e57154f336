#include "guest/disk.h"

#include <fmt/format.h>

#include "image/guest_root.h"
#include "kernel/cache.h"
#include "util/hash.h"
#include "util/interrupt.h"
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

struct Extent {
  uint64_t bytes = 0;
  uint64_t files = 0;
};

Extent ExtentOf(const std::vector<fs::path>& directories) {
  Extent extent;
  for (const fs::path& directory : directories) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
      extent.bytes += 4096 + (fs::is_regular_file(entry.symlink_status()) ? entry.file_size() : 0);
      ++extent.files;
      if (extent.bytes > kMostShared) {
        throw BadInput(fmt::format("{} takes it past the limit of {}", directory.string(),
                                   FormatSize(kMostShared)));
      }
    }
  }
  return extent;
}

}  // namespace

void CreateScratchDisk(const fs::path& image, uint64_t bytes) {
  MakeExt4(image, bytes);
}

std::string ShareKey(const std::vector<fs::path>& directories) {
  try {
    ExtentOf(directories);
    Hasher key;
    for (const fs::path& directory : directories) {
      key.AddTree(directory);
    }
    return key.Hex();
  } catch (const std::runtime_error& error) {
    ThrowIfInterrupted();
    throw BadInput(std::string("cannot share: ") + error.what());
  }
}

fs::path ShareImage(const std::vector<fs::path>& directories) {
  const fs::path program = fs::canonical("/proc/self/exe");
  const fs::path entry =
      CacheDir() / "images" / Hasher().Add(ShareKey(directories)).AddFile(program).Hex();
  ProduceRecent(entry, kSharesKept, [&](const fs::path& draft) {
    const auto [bytes, files] = ExtentOf(directories);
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

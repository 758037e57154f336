#include "scan/walk.h"

#include <algorithm>
#include <vector>

#include "util/interrupt.h"

namespace fraglab {

void Walk(const fs::path& root, const Walker& walker) {
  std::vector<fs::path> waiting = {root};
  for (bool top = true; !waiting.empty(); top = false) {
    ThrowIfInterrupted();
    const fs::path path = std::move(waiting.back());
    waiting.pop_back();
    std::error_code error;
    const fs::file_status status = top ? fs::status(path, error) : fs::symlink_status(path, error);
    if (fs::is_directory(status)) {
      const ptrdiff_t first = std::ssize(waiting);
      for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
           entry.increment(error)) {
        waiting.push_back(entry->path());
      }
      std::sort(waiting.begin() + first, waiting.end(), std::greater());
    } else if (fs::is_regular_file(status)) {
      walker.file(path);
    } else if (top && !error) {
      walker.trouble(path, path.string() + " is neither a regular file nor a directory");
    }
    if (error) {
      walker.trouble(path, "cannot read " + path.string() + ": " + error.message());
    }
  }
}

}  // namespace fraglab

#include "agent/storage.h"

#include <fcntl.h>

#include "util/files.h"

namespace fraglab {

nlohmann::json NextDirectory(const Job& job) {
  const fs::path path = job["path"].get<std::string>();
  std::error_code ignored;  // a client may be removing a file that it had kept
  fs::remove_all(job["last"].get<std::string>(), ignored);
  fs::create_directory(path);
  fs::permissions(path, fs::perms::all);
  if (::fsync(Open(path, O_RDONLY).get()) != 0) {
    throw SystemError("cannot sync " + path.string());
  }
  return {};
}

nlohmann::json Fill(const Job& job) {
  const Fd file = Open(job["path"].get<std::string>(), O_WRONLY | O_CREAT);
  off_t size = 0;
  for (off_t piece = 16 << 20; piece >= 4096;) {
    if (::fallocate(file.get(), 0, size, piece) == 0) {
      size += piece;
    } else if (errno == ENOSPC) {
      piece /= 4;
    } else {
      throw SystemError("cannot fill the file system");
    }
  }
  if (::ftruncate(file.get(), size - std::min<off_t>(size, job["leave"])) != 0) {
    throw SystemError("cannot give space back");
  }
  return {};
}

nlohmann::json SendFiles(const Job& job) {
  const fs::path top = job["path"].get<std::string>();
  uint64_t room = job["most"];
  uint64_t left_out = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top)) {
    if (!fs::is_regular_file(entry.symlink_status())) {
      continue;
    }
    if (entry.file_size() > room) {
      ++left_out;
      continue;
    }
    const Fd file = Open(entry, O_RDONLY);
    std::string piece;
    do {
      piece.resize(std::min<uint64_t>(64 << 10, room));
      piece.resize(std::max<ssize_t>(::read(file.get(), piece.data(), piece.size()), 0));
      room -= piece.size();
      job.emit({{"name", entry.path().lexically_relative(top)}, {"data", piece}});
    } while (!piece.empty());
  }
  return {{"left_out", left_out}};
}

}  // namespace fraglab

// A program's calls, made for real by one process.
#pragma once

#include <map>

#include "program/history.h"
#include "util/fd.h"

namespace fraglab::program {

// No file that a program can make has more, but for garbage.
inline constexpr size_t kMostStretches = 2 * kMostSteps;

class Performer {
 public:
  Performer();

  // Names are of files in `directory`.
  Result Perform(const Step& step, int seed, const std::string& directory);

 private:
  struct Opened {
    Fd fd;
    char* map = nullptr;
  };

  void Open(const Step& step, const std::string& path, Result& result);
  void Check(const std::string& path, Result& result);
  int64_t Use(const Step& step, int seed, Opened& file, Result& result);
  int64_t UseMap(const Step& step, int seed, Opened& file, Result& result);
  int64_t Read(int fd, uint64_t offset, uint64_t length, uint64_t described_at, Result& result);

  std::map<int, Opened> files_;
  Fd scratch_;
  std::string buffer_;
};

}  // namespace fraglab::program

// Config fragments. Kconfig drops what it cannot honour without a word, so the result is checked.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "util/files.h"

namespace fraglab {

class Config {
 public:
  // Throws BadInput at a line that is neither an option nor a comment.
  explicit Config(const fs::path& path) : path_(path) { Merge(path); }
  // Likewise. Its options replace those of the same name.
  void Merge(const fs::path& path);

  // The kernel need not know the options that came from these files.
  void MayLack(const std::vector<fs::path>& files) { lenient_ = files; }

  // The options alone, so that editing a comment rebuilds nothing.
  std::string Text() const;
  // Throws BadInput that lists each of our options that is otherwise in `result`.
  void RequireTaken(const Config& result) const;

 private:
  struct Option {
    std::string value;  // "n" for one that is not set
    fs::path file;
    int line = 0;
  };

  fs::path path_;
  std::vector<fs::path> lenient_;
  std::map<std::string, Option> options_;
};

}  // namespace fraglab

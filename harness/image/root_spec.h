// qemu/root.toml, which explains each field.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "util/files.h"

namespace fraglab {

struct RootSpec {
  std::vector<std::string> packages;
  std::vector<std::string> programs;
  std::vector<std::string> files;
  std::vector<std::string> folders;
  std::map<std::string, std::string> links;  // path to target
  std::map<std::string, std::string> texts;  // path to content
};

// Adds the file to `spec`. Throws BadInput with the file and line.
RootSpec LoadRootSpec(const fs::path& file, RootSpec spec = {});

}  // namespace fraglab

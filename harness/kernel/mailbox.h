// Patches as `git format-patch` writes them, and as mail programs and list archives save them.
#pragma once

#include "kernel/patch.h"

namespace fraglab {

struct Mail {
  std::string subject;
  std::string title;   // the subject without its prefixes and tags
  std::string prefix;  // such as "Re" or "AW"
  int version = 1;
  size_t number = 0;    // of "[PATCH number/total]"
  size_t total = 0;     // 0: it has no number
  bool tagged = false;  // the subject starts with [PATCH] or [RFC]
  bool threaded = false;
  Patch patch;

  bool IsCover() const { return total > 0 && number == 0; }
};

// All that `file` holds, in its order. Diffs that are in no mail count as one.
std::vector<Mail> ReadMailbox(const fs::path& file);

}  // namespace fraglab

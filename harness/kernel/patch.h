#pragma once

#include <string>
#include <vector>

#include "util/files.h"

namespace fraglab {

struct Patch {
  fs::path path;  // for one in a mailbox, a name made from its subject, under the mailbox's path
  std::string text;
  std::string strip = "-p1";
  bool reversed = false;
};

using Series = std::vector<Patch>;

// A patch, a mailbox or a list of patches, as it was before it was compressed, or an editor on
// Windows saved it.
std::string ReadPatchText(const fs::path& path);
bool HasDiff(const std::string& text);
// As `git patch-id --stable` gives it. Empty for a diff with no "diff" line.
std::string PatchId(const Patch& patch);

// Turns the complaints of `git apply` into a message that names the patch and the hunk.
std::string ExplainRejection(const Patch& patch, const std::string& complaints);

}  // namespace fraglab

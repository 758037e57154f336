// Source trees by content, in a private git repository in the cache.
// Git is only plumbing here: there are no commits, and the user's settings do not reach it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/patch.h"
#include "util/process.h"

namespace fraglab {

// A git tree id: equal for equal content, wherever that came from.
using TreeId = std::string;

// Files on disk, and the index that remembers what they held. The caller locks both.
struct WorkTree {
  fs::path files;
  fs::path index;
};

class Store {
 public:
  Store();

  // For records that name trees, and so must be removed together with them.
  const fs::path& dir() const { return dir_; }

  // Reads, and never writes, `work.files`. Leaves out what the tree's .gitignore files name.
  TreeId Import(const WorkTree& work) const;
  // Copies `tree` from another repository's folder of `objects`, less what `similar` has.
  void Fetch(const TreeId& tree, const fs::path& objects, const TreeId& similar) const;
  // Empty if there is none.
  TreeId LastFetched() const;
  // Without fuzz. Throws BadInput if a patch does not apply.
  TreeId Apply(const TreeId& tree, const Series& entries) const;

  // Writes only the files that differ, so that make rebuilds only what they affect.
  void CheckOut(const TreeId& tree, const WorkTree& work) const;
  // Removes the files that the index does not know, except for the top-level folder `keep`.
  void RemoveStrays(const WorkTree& work, const std::string& keep) const;

  std::string Read(const TreeId& tree, const std::string& path) const;
  std::vector<std::string> ChangedFiles(const TreeId& from, const TreeId& to) const;

 private:
  Command Git(const std::vector<std::string>& arguments, const WorkTree& work = {}) const;
  bool ApplyAll(const Series& series, const WorkTree& work) const;
  void ApplyOne(const Patch& patch, const WorkTree& work) const;

  fs::path dir_;
};

}  // namespace fraglab

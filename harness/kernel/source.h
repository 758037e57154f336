// From what --kernel says to a tree in the store, and the base whose series fit it.
#pragma once

#include <string>

#include "kernel/store.h"

namespace fraglab {

struct Source {
  TreeId tree;
  std::string version;  // "6.12"
  std::string base;     // the folder of patches/ with the nearest version
  bool named = false;   // it is that base's own source
  std::string name;     // by which it can be loaded again
};

struct SourceName {
  std::string path;
  std::string ref;  // if the name is FOLDER@REF
};

SourceName SplitSource(const std::string& name);
// What can be told of LoadSource's `name` in a moment. Throws BadInput.
void CheckSource(const std::string& name, const fs::path& patches);
// `name` is a base, a folder, FOLDER@REF or a tarball. Throws BadInput if it is no kernel source.
Source LoadSource(const Store& store, const std::string& name, const fs::path& patches);

// A commit of the git work tree `folder`, as far as it lies in that folder.
struct Revision {
  std::string commit;
  TreeId tree;
  fs::path objects;  // of its repository
};

// Only reads the repository. Throws BadInput.
Revision FindRevision(const fs::path& folder, const std::string& name);
// `current` is what the work tree holds now.
Source LoadRevision(const Store& store, const Revision& revision, const Source& current,
                    const fs::path& patches);

}  // namespace fraglab

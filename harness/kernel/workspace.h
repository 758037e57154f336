// A source tree with its objects, kept between builds so that each one is incremental.
#pragma once

#include <string>

#include "kernel/config.h"
#include "kernel/kbuild.h"
#include "kernel/store.h"
#include "util/lock.h"

namespace fraglab {

struct WorkspaceName {
  std::string family;  // workspaces of one family are worth copying from each other
  std::string member;

  fs::path Folder() const;
};

// Locked for as long as this object, or a process that it started, lives.
class Workspace {
 public:
  Workspace(const Store& store, const WorkspaceName& name);

  // Brings the sources to `tree` and builds vmlinux and the modules, unless that is done.
  // `state` stands for all that goes into them.
  void Build(const TreeId& tree, const Config& config, const std::string& state,
             const Kbuild& kbuild, const std::string& title) const;

  fs::path sources() const { return dir_ / "linux"; }
  fs::path objects() const { return sources() / kBuildDir; }
  // For the lock's holder to use as it likes.
  fs::path scratch() const { return dir_ / "scratch"; }

 private:
  void Create(const std::string& family) const;
  void Repair() const;
  void Configure(const TreeId& tree, const Config& config, const Kbuild& kbuild) const;
  WorkTree work() const { return {sources(), dir_ / "index"}; }

  const Store& store_;
  fs::path dir_;
  FileLock lock_;
};

}  // namespace fraglab

// The directory, as far as the model can know it. A client may trust what it has cached of a name
// that another has since changed, so then little follows from what it is told.
#pragma once

#include <map>
#include <set>

#include "program/files.h"

namespace fraglab::program {

class Names {
 public:
  Names(const History& history, Files& files) : history_(history), files_(files) {}

  // Each notes the call's effect, and returns what the call should have given if it did not.
  // `file` is set to the one that was opened or found.
  std::string Open(size_t call, Host host, size_t& file);
  std::string Look(size_t call, Host host, size_t& file);
  std::string Remove(size_t call, Host host);

 private:
  struct Entry {
    size_t file = kNever;
    bool unknown = false;
    std::set<Host> cached;
    std::set<Host> stale;
  };

  Entry& Use(const std::string& name, size_t call, Host host);
  bool IsSure(const Entry& entry, Host host) const;
  bool MayRepeat(size_t call) const;
  void Point(Entry& entry, size_t file, Host host);
  void Unlink(size_t file, Host host);
  void Forget(Entry& entry);
  std::string FailedOpen(size_t call, Host host, Entry& entry);

  const History& history_;
  Files& files_;
  size_t now_ = 0;  // the call at hand
  std::map<std::string, Entry> entries_;
  std::map<size_t, std::set<Host>> renamed_by_;  // by file
};

}  // namespace fraglab::program

// The model's second half: what each byte of a file may be when a call looks at it.
#pragma once

#include <map>
#include <set>

#include "program/files.h"

namespace fraglab::program {

struct Allowed {
  std::set<int> values;
  const Change* last = nullptr;  // that must show, if any
};

class Content {
 public:
  // Takes back the promises of files that were copied to from what nobody can know.
  Content(const History& history, Files& files);

  // Unless `strict`, it is all that anybody has written there.
  Allowed At(const Sight& sight, uint64_t offset, bool strict = true) const;

  // What a change puts at an offset that it covers. A copy may not know.
  std::set<int> ValuesOf(const Change& change, uint64_t offset) const;

  // The offsets at which At can change.
  const std::set<uint64_t>& Edges(size_t file) const { return edges_.at(file); }

 private:
  bool MustShow(const Change& change, const Sight& sight) const;
  void ResolveCopy(const Change& copy);

  const History& history_;
  Files& files_;
  std::vector<std::set<uint64_t>> edges_;
  std::map<const Change*, std::map<uint64_t, std::set<int>>> copied_;  // from each offset on
};

}  // namespace fraglab::program

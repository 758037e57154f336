// The suites and trials of `fraglab run`, in the order in which they start.
#pragma once

#include "campaign/recorder.h"
#include "campaign/slots.h"
#include "scenario/suites.h"

namespace fraglab {

// It refers to all that it is given.
class Agenda {
 public:
  // Unless `fresh`, guests that would boot alike start from one snapshot.
  Agenda(Recorder& recorder, bool fresh) : recorder_(recorder), fresh_(fresh) {}

  void AddSuites(const std::vector<SuiteSpec>& suites, const std::vector<Bootable>& variants);
  void AddTrials(const std::vector<Slot>& slots, uint64_t rounds, const std::string& program);
  size_t size() const { return tasks_.size(); }
  void Run(unsigned jobs) const;

 private:
  Recorder& recorder_;
  bool fresh_;
  size_t slots_ = 0;
  std::vector<std::function<void()>> tasks_;
};

}  // namespace fraglab

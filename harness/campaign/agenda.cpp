#include "campaign/agenda.h"

#include "verdict/verdict.h"

namespace fraglab {
namespace {

bool WantsRound(const Scenario& part, uint64_t round, const Run& results) {
  // A run that is resumed may have begun it.
  if (std::ranges::any_of(results.trials, [&](const Trial& trial) {
        return trial.round >= round && trial.scenario == part.name &&
               trial.case_name == part.case_name;
      })) {
    return true;
  }
  const ScenarioResult& scenario =
      *std::ranges::find(results.scenarios, part.name, &ScenarioResult::name);
  return NeedsMoreTrials(results, scenario,
                         part.case_name.empty() ? scenario
                                                : *std::ranges::find(scenario.cases, part.case_name,
                                                                     &ScenarioResult::name));
}

}  // namespace

Agenda::Agenda(const Work& work, const Night& night, bool budgeted) : work_(work), night_(night) {
  for (size_t i = 0; i < work.cases.size(); ++i) {
    const CaseOnVariant& entry = work.cases[i];
    if (i == 0 || entry.scenario.name != work.cases[i - 1].scenario.name ||
        entry.scenario.case_name != work.cases[i - 1].scenario.case_name) {
      // A shard cannot know what the others have found.
      comparisons_.push_back(
          {.first = i, .rounds = entry.rounds.least, .closed = night.shards > 1});
    }
    ++comparisons_.back().count;
    comparisons_.back().unfinished += entry.rounds.least;
    comparison_of_.push_back(comparisons_.size() - 1);
    end_ = std::max(end_, entry.rounds.least * work.cases.size());
  }
  suites_after_ = budgeted ? work.cases.size() : end_;
}

Task Agenda::TaskOf(size_t index, uint64_t round) const {
  return {&work_.cases[index], round, (round - 1) * work_.cases.size() + index};
}

void Agenda::AddRound(Comparison& comparison, const Run& results) {
  const CaseOnVariant& first = work_.cases[comparison.first];
  comparison.closed = comparison.rounds >= first.rounds.most ||
                      !WantsRound(first.scenario, comparison.rounds + 1, results);
  if (!comparison.closed) {
    ++comparison.rounds;
    for (; comparison.unfinished < comparison.count; ++comparison.unfinished) {
      added_.push_back(TaskOf(comparison.first + comparison.unfinished, comparison.rounds));
    }
  }
}

std::optional<Task> Agenda::Next(const Run& results) {
  for (Comparison& comparison : comparisons_) {
    if (!comparison.closed && comparison.unfinished == 0) {
      AddRound(comparison, results);
    }
  }
  if (!added_.empty()) {
    const Task task = added_.front();
    added_.pop_front();
    return task;
  }
  while (next_ < end_ || next_suite_ < work_.suites.size()) {
    if (next_ >= suites_after_ && next_suite_ < work_.suites.size()) {
      if (const size_t index = next_suite_++; IsOurs(index)) {
        return Task{.suite = &work_.suites[index]};
      }
      continue;
    }
    const size_t index = next_ % work_.cases.size();
    const uint64_t round = next_++ / work_.cases.size() + 1;
    // A variant moves on by one shard each round, so that none is tied to one machine.
    if (round <= work_.cases[index].rounds.least && IsOurs(index + round - 1)) {
      return TaskOf(index, round);
    }
  }
  return std::nullopt;
}

bool Agenda::TrialsOver() const {
  return std::ranges::all_of(comparisons_, [](const Comparison& comparison) {
    return comparison.closed && comparison.unfinished == 0;
  });
}

void Agenda::Finished(const Task& task) {
  if (task.trial != nullptr) {
    --comparisons_[comparison_of_[task.trial - work_.cases.data()]].unfinished;
  }
}

}  // namespace fraglab

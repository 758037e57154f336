// From scenarios and kernels to the trials that are to run.
#pragma once

#include <functional>

#include "guest/machines.h"
#include "scenario/scenario.h"

namespace fraglab {

// A scenario with its settings, on one kernel source.
struct Subject {
  Scenario scenario;
  std::vector<std::string> overrides;  // that it was loaded with
  MachineOptions machines;             // with no variants, the scenario chooses them
  std::string kernel;                  // names the source, in a run that may have several
};

// What a command line says about the guests.
struct GuestOptions {
  MachineOptions machines;
  std::vector<std::string> overrides;
  std::string case_name;
};

// Throws BadInput.
Subject LoadSubject(const std::string& name_or_path, const GuestOptions& options);

// One case on one variant: it has a trial, or a search, in each round.
struct Slot {
  Scenario scenario;
  std::string variant;
  Machine machine;
  std::vector<std::string> command;  // that repeats it, less the program and the seed
};

// Runs one trial, of which only the identity is filled in.
using Attempt = std::function<Outcome(const Trial& plan, const Scenario& scenario)>;

// Whether `variant` runs the suites, and every scenario.
bool RunsAll(const MachineOptions& machines, const std::string& variant);
// `machines`, with the variants that the subjects need, each once, and the rig if they need it.
MachineOptions WithVariants(MachineOptions machines, std::span<const Subject> subjects);

// Adds what is to run, and with which kernels, to the description of a run.
void Announce(const Subject& subject, uint64_t rounds, Run& run);
void Announce(const std::vector<Bootable>& variants, const std::string& kernel, Run& run);

std::vector<Slot> SlotsOf(const Subject& subject, const std::vector<Bootable>& variants);

// Where a slot's turn stands in a run.
struct Turn {
  uint64_t job = 0;
  uint64_t round = 1;
  uint64_t first_seed = 0;  // round 1's. All slots share a round's seed, and the next is one more.
  std::string program;
};

void RunSlot(const Slot& slot, const Turn& turn, const Attempt& attempt);

}  // namespace fraglab

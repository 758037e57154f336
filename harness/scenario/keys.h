// The keys of a scenario.
#pragma once

#include "scenario/field.h"
#include "spec/scenario.h"

namespace fraglab {

inline constexpr int kMostTrials = 100000;

// Sets one dotted key. Throws BadInput.
void Set(Scenario& scenario, const std::string& key, const std::string& text);
// Less the sysctls and the counters of evidence, whose names are open.
Fields FieldsOf(Scenario& s);
Fields FieldsOf(Fault& fault);
// Every key with its value, in the form that Set takes.
std::map<std::string, std::string> Settings(Scenario scenario);
// Those that depart from the defaults.
std::map<std::string, std::string> OwnSettings(const Scenario& scenario);

}  // namespace fraglab

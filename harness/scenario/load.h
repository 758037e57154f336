#pragma once

#include "spec/scenario.h"
#include "util/files.h"

namespace fraglab {

// The scenarios in qemu/scenarios, sorted.
std::vector<std::string> ScenarioNames();

// As TOML, if it has no cases and no [[fault]].
std::string ScenarioFile(const Scenario& scenario);

// Reads a scenario by name or path, then applies KEY=VALUE `overrides`. Throws BadInput.
Scenario ReadScenario(const std::string& name_or_path, const std::vector<std::string>& overrides);
// The same, but keeps only the case that is named, if any, and refuses a Conflict.
Scenario LoadScenario(const std::string& name_or_path,
                      const std::vector<std::string>& overrides = {},
                      const std::string& case_name = "");

}  // namespace fraglab

#include "kinds/faults.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include "kinds/tables.h"
#include "util/text.h"

namespace fraglab {

namespace {

bool EndsInBoot(const Fault& fault) {
  return fault.kind->licence != nullptr && fault.kind->licence(fault).crashed >= 0;
}

}  // namespace

void SetVictim(Fault& fault, const std::string& name) {
  const std::vector<std::string> names = Scenario{.clients = program::kMostClients}.GuestNames();
  const auto found = std::ranges::find_if(
      names, [&](const std::string& one) { return ::strcasecmp(one.c_str(), name.c_str()) == 0; });
  Require(found != names.end(), fmt::format("'{}' is not one of {}{}", name, fmt::join(names, ", "),
                                            DidYouMean(name, names)));
  fault.guest = *found == names.back() ? Role::kServer : Role::kClient;
  fault.number = fault.guest == Role::kServer ? 0 : static_cast<int>(found - names.begin());
}

Rules RulesOf(const Scenario& scenario, const Fault& fault) {
  Rules rules = fault.kind->rules != nullptr ? fault.kind->rules(scenario, fault) : Rules();
  rules.push_back({fault.number < scenario.clients,
                   fmt::format("a fault in {} needs clients = {}",
                               GuestName(fault.guest, fault.number), fault.number + 1)});
  return rules;
}

bool Reboots(const Scenario& scenario, Role role) {
  const auto of_workload = scenario.workload.kind->faults;
  return std::ranges::any_of(
      of_workload != nullptr ? of_workload(scenario) : scenario.faults,
      [&](const Fault& fault) { return fault.guest == role && EndsInBoot(fault); });
}

// A guest that boots needs its link, and would forget what is to be undone.
bool Clash(const Fault& lasting, const Fault& next) {
  return lasting.kind == next.kind || lasting.kind->hinders || EndsInBoot(next);
}

Fault FaultOf(const program::Step& step) {
  Fault fault{.kind = nullptr, .seconds = 2};
  std::vector<std::string> names;
  for (const FaultKind* kind : FaultKinds()) {
    if (kind->licence != nullptr) {
      names.push_back(kind->name);
      fault.kind = kind->name == step.name ? kind : fault.kind;
    }
  }
  Require(fault.kind != nullptr,
          fmt::format("'{}' is not one of the faults {}", step.name, fmt::join(names, ", ")));
  Require(!step.words.empty(), fmt::format("`fault {}` needs a guest", step.name));
  SetVictim(fault, step.words.front());
  for (const std::string& word : std::span(step.words).subspan(1)) {
    const size_t equals = word.find('=');
    const std::string key = "fault." + word.substr(0, equals);
    Require(equals != std::string::npos &&
                (key == "fault.seconds" || std::ranges::count(fault.kind->own_keys, key) > 0),
            fmt::format("'{}' is no KEY=VALUE of the fault '{}'", word, step.name));
    fault.own.values[key] = word.substr(equals + 1);
  }
  fault.seconds = fault.own.Number("fault.seconds", fault.seconds, 86400);
  return fault;
}

}  // namespace fraglab

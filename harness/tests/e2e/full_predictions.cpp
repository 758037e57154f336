// Holds doctor's prediction, made in the guests before any pressure, against what then happens.

#include <fmt/format.h>

#include "result/names.h"
#include "scenario/load.h"
#include "spec/kinds.h"
#include "tests/e2e/doctor.h"

namespace fraglab {
namespace {

using nlohmann::json;

class Predictions : public DoctorInGuests {
 protected:
  // In the words of outcomes.
  std::string Predicted(const Scenario& scenario, const std::string& variant) {
    Testbed& testbed = Boot(scenario, variant);
    testbed.BringUp();
    const json diagnosis = Diagnosis(testbed[scenario.pressure.guest]);
    for (const json& exposure : diagnosis["exposures"]) {
      if (exposure["role"] == Name(scenario.pressure.guest) &&
          exposure["transport"] == Name(scenario.mount.proto)) {
        const json& result =
            exposure[scenario.pressure.kind->name == "page-cache" ? "result_if_cache_full"
                                                                  : "result"];
        return result == "holes" ? "corrupt" : result == "stall" ? "stalled" : "clean";
      }
    }
    return "nothing";
  }
};

// TheWholeCatalogue holds these same expectations to what is measured.
TEST_F(Predictions, AreWhatTheScenariosWithPressureExpect) {
  std::vector<std::string> differences;
  for (const std::string& name : ScenarioNames()) {
    const Scenario scenario = LoadScenario(name);
    for (const Scenario& part : scenario.Parts()) {
      for (const std::string variant : {"stock", "patched"}) {
        // It is not asked about orders 1 and 2, does not predict mere drops, and cannot see how
        // many SGEs an adapter has.
        if (!part.pressure.kind->applied || !part.workload.may_drop ||
            !part.expect.contains(variant) || part.pressure.order < 3) {
          continue;
        }
        const std::string predicted = Predicted(part, variant);
        const std::string row =
            fmt::format("{} {} {}: {}", name, part.case_name, variant, predicted);
        fmt::print("{}\n", row);
        if (predicted != Name(part.expect.at(variant))) {
          differences.push_back(row);
        }
      }
    }
  }
  // That stall is not for want of memory, and has a finding of its own.
  EXPECT_THAT(differences, testing::ElementsAre("fragment-loss 128k patched: clean"));
  Testbed& testbed = Boot(LoadScenario("fragment-loss", {}, "128k").cases.at(0), "patched");
  testbed.BringUp();
  EXPECT_THAT(Troubles(testbed.server()), testing::Contains("ipfrag-limit-low"));
}

TEST_F(Predictions, TurnAtTheMeasuredCliff) {
  EXPECT_EQ(Predicted(LoadScenario("sparse-write", {"link.mtu=32400"}), "stock"), "clean");
  EXPECT_EQ(Predicted(LoadScenario("sparse-write", {"link.mtu=32416"}), "stock"), "corrupt");
}

}  // namespace
}  // namespace fraglab

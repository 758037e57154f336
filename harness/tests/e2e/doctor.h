// For tests that have the agent run doctor's checks on a live guest.
#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "kernel/cache.h"
#include "trial/testbed.h"

namespace fraglab {

class DoctorInGuests : public testing::Test {
 protected:
  Testbed& Boot(const Scenario& scenario, const std::string& variant = "stock") {
    testbed_.reset();
    scenario_ = scenario;
    const Bootable kernel = PrepareVariants({.kernels = {.variants = {variant}}}).at(0);
    return testbed_.emplace(scenario_, kernel.machine, logs_.path(), clock_);
  }

  static nlohmann::json Diagnosis(Guest& guest) {
    return guest.Call({{"op", "doctor"}}).at("diagnosis");
  }

  // The ids of the errors and warnings.
  static std::vector<std::string> Troubles(Guest& guest) {
    std::vector<std::string> ids;
    const nlohmann::json diagnosis = Diagnosis(guest);
    for (const nlohmann::json& finding : diagnosis["findings"]) {
      if (finding["severity"] != "info") {
        ids.push_back(finding["id"]);
      }
    }
    return ids;
  }

  Scenario scenario_;

 private:
  CacheLock cache_;
  TempDir logs_;
  RealClock clock_;
  std::optional<Testbed> testbed_;
};

}  // namespace fraglab

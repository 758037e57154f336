// One of the kernel's fault injectors, by its directory in debugfs.
#pragma once

#include "spec/kinds.h"

namespace fraglab {

class Injector {
 public:
  Injector(Guest& guest, const std::string& name)
      : guest_(guest), directory_("/sys/kernel/debug/" + name + "/") {}

  void Set(const std::string& attribute, const std::string& value) const {
    guest_.Write(directory_ + attribute, value);
  }

  void Start(int percent) const {
    Set("verbose", "0");
    Set("times", std::to_string(kTimes));
    Set("probability", std::to_string(percent));
  }

  // Returns how many failures it injected.
  uint64_t Stop() const {
    Set("probability", "0");
    return kTimes - std::stoll(guest_.Read(directory_ + "times"));
  }

 private:
  static constexpr int64_t kTimes = 1'000'000'000;  // it counts down from this

  Guest& guest_;
  std::string directory_;
};

// How often a fault strikes.
inline int PercentOf(const Fault& fault) {
  return static_cast<int>(fault.own.Number("fault.percent", 10, 100));
}

}  // namespace fraglab

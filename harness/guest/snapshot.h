// Booted guests, saved so that others can start from where they stood.
#pragma once

#include <mutex>

#include "guest/guest.h"

namespace fraglab {

class Snapshot {
 public:
  // Under KVM a boot is too quick for this to pay. A guest that counts instructions is another
  // machine.
  static bool Suits(const Machine& machine) {
    return machine.accelerator == "tcg" && !machine.icount;
  }

  // Waits for whoever is making the snapshot. If the lock is held, there is none yet: the caller
  // boots guests, saves them and unlocks. If it fails, the next caller tries.
  std::unique_lock<std::mutex> Claim();
  // Stops them all, so that they agree on what has passed between them, and then lets them go on.
  void Save(const std::vector<Guest*>& guests);
  // `spec`, to start from the saved guest of its name, if any. Its log begins with that guest's.
  GuestSpec Restored(GuestSpec spec) const;

 private:
  struct Saved {
    Fd state;  // a file without a name, so that a kill leaves nothing behind
    std::string console;
  };

  std::mutex mutex_;
  bool settled_ = false;
  std::map<std::string, Saved> saved_;
};

}  // namespace fraglab

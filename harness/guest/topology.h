// The guests of a trial, and its clock.
#pragma once

#include <algorithm>

#include "guest/guest.h"

namespace fraglab {

enum class Role { kClient, kServer };

class Topology {
 public:
  struct Member {
    Role role;
    Guest* guest;
  };

  explicit Topology(Clock& clock) : clock_(clock) {}

  // Losing any guest ends the waits of all.
  void Add(Role role, Guest& guest) {
    for (const Member& member : members_) {
      member.guest->Watch(guest);
      guest.Watch(*member.guest);
    }
    members_.push_back({role, &guest});
  }

  // The first that has this role.
  Guest& operator[](Role role) const {
    return *std::ranges::find(members_, role, &Member::role)->guest;
  }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }
  Clock& clock() const { return clock_; }

 private:
  Clock& clock_;
  std::vector<Member> members_;
};

}  // namespace fraglab

// The guests of a trial, and its clock.
#pragma once

#include <algorithm>

#include "guest/guest.h"

namespace fraglab {

enum class Role { kClient, kServer };

// "server", "client", "client2".
inline std::string GuestName(Role role, int number) {
  return role == Role::kServer ? "server"
         : number == 0         ? "client"
                               : "client" + std::to_string(number + 1);
}

class Topology {
 public:
  struct Member {
    Role role;
    Guest* guest;
    int number = 0;  // among those of its role, from 0
  };

  explicit Topology(Clock& clock) : clock_(clock) {}

  // Losing any guest ends the waits of all.
  void Add(Role role, Guest& guest) {
    for (const Member& member : members_) {
      member.guest->Watch(guest);
      guest.Watch(*member.guest);
    }
    members_.push_back(
        {role, &guest, static_cast<int>(std::ranges::count(members_, role, &Member::role))});
  }

  // The first that has this role.
  Guest& operator[](Role role) const { return *At(role).guest; }
  const Member& At(Role role, int number = 0) const {
    return *std::ranges::find_if(members_, [&](const Member& member) {
      return member.role == role && member.number == number;
    });
  }

  size_t size() const { return members_.size(); }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }
  Clock& clock() const { return clock_; }

 private:
  Clock& clock_;
  std::vector<Member> members_;
};

}  // namespace fraglab

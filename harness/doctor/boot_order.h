// Finds, in a log, an NFS mount that was tried before its link was ready.
#pragma once

#include "doctor/messages.h"

namespace fraglab::doctor {

struct EarlyMount {
  std::string line;
  std::string link;
  std::optional<double> seconds;             // before the link was ready, if the log tells
  std::set<std::string, std::less<>> hosts;  // with such a mount
};

class BootOrder {
 public:
  // Sets `found` to the first.
  BootOrder(std::string host, std::optional<EarlyMount>& found)
      : host_(std::move(host)), found_(found) {}

  // Each message that it takes has one of these, but for its spaces.
  static std::vector<std::string> Phrases();

  // Returns whether the message was about a link or a mount.
  bool Take(const Message& message);
  // The host has booted again.
  void Restart();
  void Finish();

 private:
  void Note(EarlyMount mount);

  std::string host_;
  std::optional<EarlyMount>& found_;
  std::string waiting_link_;
  std::string ready_link_;
  bool mount_failed_ = false;  // for want of a network
  std::optional<std::pair<std::string, Stamp>> mount_;
};

}  // namespace fraglab::doctor

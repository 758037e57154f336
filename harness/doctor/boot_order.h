// Finds, in a log, an NFS mount that was tried before its link was ready.
#pragma once

#include "doctor/lines.h"

namespace fraglab::doctor {

struct EarlyMount {
  std::string line;
  std::string link;
  std::optional<double> seconds;  // before the link was ready, if the log tells
};

class BootOrder {
 public:
  // Sets `found` to the first.
  explicit BootOrder(std::optional<EarlyMount>& found) : found_(found) {}

  // Returns whether the message was about a link or a mount.
  bool Take(const Message& message, const std::string& squeezed);
  // The host has booted again.
  void Restart();
  void Finish();

 private:
  std::optional<EarlyMount>& found_;
  std::string waiting_link_;
  std::string ready_link_;
  bool mount_failed_ = false;  // for want of a network
  std::optional<std::pair<std::string, Stamp>> mount_;
};

}  // namespace fraglab::doctor

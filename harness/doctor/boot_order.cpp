#include "doctor/boot_order.h"

#include "util/regex.h"

namespace fraglab::doctor {
namespace {

// A mount that failed longer before a link came up has nothing to do with it.
constexpr double kLongestBoot = 600;

std::optional<double> Gap(const Stamp& from, const Stamp& to) {
  if (from.uptime && to.uptime) {
    return *to.uptime - *from.uptime;
  }
  if (from.clock && to.clock) {
    return *to.clock - *from.clock + (*to.clock < *from.clock ? 86400 : 0);
  }
  return std::nullopt;
}

}  // namespace

// The kernel's own words, which newer ones no longer print, and networkd's and NetworkManager's.
bool BootOrder::Take(const Message& message, const std::string& squeezed) {
  static const RE2 link(
      R"((?:^|[:(\]])((?:\w+_)?ib[\w.]{0,13})\)?:(?:linkis(not)ready|linkbecomesready|Gainedcarrier|carrier:linkconnected))");
  static const RE2 mount(
      R"(mount\.nfs4?(?:\[\d+\])?:|mounting\S+:/\S*failed|MountingNFSfile|mounttoNFSserver)");
  static const RE2 failed("(?i)unreachable|noroute|timedout|refused");
  std::string name;
  if (std::string negation; PartialMatch(squeezed, link, &name, &negation)) {
    if (negation.empty() && mount_ && !found_) {
      const std::optional<double> gap = Gap(mount_->second, message.When());
      if (gap.value_or(0) >= 0 && gap.value_or(0) <= kLongestBoot) {
        found_ = {mount_->first, name, gap};
      }
    }
    if (negation.empty()) {
      mount_.reset();
      waiting_link_.clear();
      ready_link_ = name;
    } else if (ready_link_.empty() || ready_link_ == name) {  // or else it is a spare
      waiting_link_ = name;
    }
  } else if (PartialMatch(squeezed, mount) ||
             (!waiting_link_.empty() && squeezed.find("Failedtomount") != std::string::npos)) {
    mount_failed_ = (mount_ && mount_failed_) || PartialMatch(squeezed, failed);
    if (!mount_ && (!waiting_link_.empty() || mount_failed_)) {
      mount_ = {message.text.substr(0, kLongestQuote), message.When()};
    }
  } else {
    return false;
  }
  return true;
}

void BootOrder::Restart() {
  waiting_link_.clear();
  ready_link_.clear();
  mount_.reset();
}

void BootOrder::Finish() {
  if (mount_ && mount_failed_ && !waiting_link_.empty() && !found_) {
    found_ = {mount_->first, waiting_link_};
  }
}

}  // namespace fraglab::doctor

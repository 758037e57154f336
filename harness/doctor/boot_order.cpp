#include "doctor/boot_order.h"

#include "util/regex.h"

namespace fraglab::doctor {
namespace {

// A mount that failed longer before a link came up has nothing to do with it.
constexpr double kLongestBoot = 600;

}  // namespace

std::vector<std::string> BootOrder::Phrases() {
  return {"notready", "mesready", "edcarrie", "nkconnec",
          "mount.nf", "mounting", "ttoNFSse", "edtomoun"};
}

// The kernel's own words, which newer ones no longer print, and networkd's and NetworkManager's.
bool BootOrder::Take(const Message& message) {
  static const RE2 link(
      R"((?:^|[:(\]])((?:\w+_)?ib[\w.]{0,13})\)?:(?:linkis(not)ready|linkbecomesready|Gainedcarrier|carrier:linkconnected))");
  static const RE2 mount(
      R"(mount\.nfs4?(?:\[\d+\])?:|mounting\S+:/\S*failed|MountingNFSfile|mounttoNFSserver)");
  static const RE2 failed("(?i)unreachable|noroute|timedout|refused");
  const std::string squeezed = Squeezed(message.text);
  std::string name;
  if (std::string negation; PartialMatch(squeezed, link, &name, &negation)) {
    if (negation.empty() && mount_) {
      const std::optional<double> gap = Gap(mount_->second, message.When());
      if (gap.value_or(0) >= 0 && gap.value_or(0) <= kLongestBoot) {
        Note({mount_->first, name, gap});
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
  if (mount_ && mount_failed_ && !waiting_link_.empty()) {
    Note({mount_->first, waiting_link_});
  }
}

void BootOrder::Note(EarlyMount mount) {
  if (!found_) {
    found_ = std::move(mount);
  }
  if (!host_.empty()) {
    found_->hosts.insert(host_);
  }
}

}  // namespace fraglab::doctor

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "doctor/checks.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

constexpr int64_t kDefaultIpfragLimit = 4 << 20;
const std::string kIpfragLimit = "net.ipv4.ipfrag_high_thresh";

std::string Quote(const Host& host, const std::string& sysctl) {
  return sysctl + " = " + host.sysctls.at(sysctl);
}

// Its last number, which of tcp_rmem's three is the limit. -1 if it is not known.
int64_t Setting(const Host& host, const std::string& sysctl) {
  const auto words =
      Words(host.sysctls.contains(sysctl) ? std::string_view(host.sysctls.at(sysctl)) : "");
  return words.empty() ? -1 : Number(words.back());
}

void CheckReassembly(const Host& host, Findings& found) {
  for (const std::string ip : {"Ip", "Ip6"}) {
    const int64_t failed = host.Count(ip + "ReasmFails");
    if (failed == 0) {
      continue;
    }
    const std::string sysctl = ip == "Ip" ? kIpfragLimit : "net.ipv6.ip6frag_high_thresh";
    const int64_t limit = Setting(host, sysctl);
    const bool expired = 2 * host.Count(ip + "ReasmTimeout") > failed;
    const bool often = host.interval || 1000 * failed > host.Count(ip + "ReasmOKs");
    found.push_back(
        {"reassembly-failures", often ? Severity::kWarning : Severity::kInfo,
         "fragmented datagrams are lost",
         fmt::format("{}; {}{}", host.Quote(ip + "ReasmFails"), host.Quote(ip + "ReasmTimeout"),
                     limit < 0 ? "" : "; " + Quote(host, sysctl)),
         expired ? "Most expired, so fragments are lost on the way, and a larger limit would not "
                   "help. Use TCP."
                 : "Most did not expire, so the reassembly queue is probably full. Raise its "
                   "limit, or use TCP.",
         expired ? "ip -s link"
                 : fmt::format("sysctl {}={}", sysctl, 4 * std::max(limit, kDefaultIpfragLimit))});
  }
}

void CheckOverflow(const Host& host, Findings& found) {
  if (host.Count("UdpRcvbufErrors") > 0) {
    found.push_back(
        {"udp-buffer-overflow",
         host.interval || host.Count("UdpRcvbufErrors") > 100 ? Severity::kWarning
                                                              : Severity::kInfo,
         "UDP sockets overflow", host.Quote("UdpRcvbufErrors"),
         "nfsd sizes its own from its number of threads, whatever rmem_max is. For "
         "other programs, raise that.",
         fmt::format("ss -uamp; sysctl net.core.rmem_max={}",
                     std::max<int64_t>(2 * Setting(host, "net.core.rmem_max"), 4 << 20))});
  }
}

void CheckTuning(const Host& host, Findings& found) {
  if (const int64_t limit = Setting(host, kIpfragLimit);
      limit >= 0 && limit < kDefaultIpfragLimit) {
    found.push_back({"ipfrag-limit-low", Severity::kWarning,
                     "the limit for IP reassembly is below today's default",
                     Quote(host, kIpfragLimit),
                     "524288 once doubled it, and is now an eighth. When the queue is full, every "
                     "fragmented datagram is dropped until ipfrag_time has passed.",
                     fmt::format("sysctl {}={}", kIpfragLimit, kDefaultIpfragLimit)});
  }
  for (const std::string name :
       {"net.ipv4.tcp_timestamps", "net.ipv4.tcp_sack", "net.ipv4.tcp_window_scaling"}) {
    if (Setting(host, name) == 0) {
      found.push_back({"tcp-option-off", Severity::kWarning,
                       "a TCP option that fast links need is off", Quote(host, name),
                       "Turning it off saves nothing today. Timestamps guard against wrapped "
                       "sequence numbers, and the others keep a fast link full.",
                       fmt::format("sysctl {}=1", name)});
    }
  }
  for (const std::string name : {"net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem"}) {
    if (const int64_t limit = Setting(host, name); limit >= 0 && limit <= 512 << 10) {
      std::vector<std::string_view> sizes = Words(host.sysctls.at(name));
      sizes.back() = "6291456";
      found.push_back({"socket-buffers-small", Severity::kWarning,
                       "TCP's buffers cannot hold one large NFS call", Quote(host, name),
                       "The kernel sizes them itself, up to the last number, and its default is "
                       "several MiB. Raise that, and remove the setting from sysctl.conf.",
                       ShellWords({"sysctl", fmt::format("{}={}", name, fmt::join(sizes, " "))})});
    }
  }
}

}  // namespace

std::vector<Check> NetworkChecks() {
  return {{"IP reassembly", {Topic::kIpCounters}, CheckReassembly},
          {"socket overflows", {Topic::kIpCounters}, CheckOverflow},
          {"socket buffers and other tuning", {Topic::kSysctls}, CheckTuning}};
}

}  // namespace fraglab::doctor

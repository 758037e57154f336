#include <fmt/format.h>

#include <algorithm>

#include "doctor/checks.h"
#include "doctor/remedies.h"

namespace fraglab::doctor {
namespace {

// Fewer calls than this make no rate.
constexpr int64_t kEnoughCalls = 1000;
// In tenths of a second, over TCP or RDMA.
constexpr int64_t kLeastTimeout = 100;

// A stray one since boot says nothing of the host as it is.
bool Repeats(const Host& host, const std::string& counter) {
  return host.Count(counter) >= (host.interval ? 1 : 5);
}

// Whether `part` is over one in a hundred of `whole`.
bool Notable(const Host& host, const std::string& part, const std::string& whole) {
  return Repeats(host, part) && 100 * host.Count(part) > host.Count(whole);
}

std::string MadeHard(const std::string& option) {
  return Lower(option) == "soft" || Lower(option) == "softerr" ? "hard" : option;
}

std::string MovedToTcp(const std::string& option) {
  const std::string name = Lower(option);
  return name == "udp"          ? "tcp"
         : name == "proto=udp"  ? "proto=tcp"
         : name == "proto=udp6" ? "proto=tcp6"
                                : option;
}

bool IsSmallSize(const std::string& value) {
  const int64_t size = Number(value);
  return size > 0 && size < 32768 && value == std::to_string(size);
}

std::string UnlessSmallSize(const std::string& option) {
  const bool size = Lower(option).starts_with("rsize=") || Lower(option).starts_with("wsize=");
  return size && IsSmallSize(option.substr(6)) ? "" : option;
}

bool IsShortTimeout(const std::string& value) {
  return Number(value) > 0 && Number(value) < kLeastTimeout;
}

std::string WithUsualTimeout(const std::string& option) {
  return Lower(option).starts_with("timeo=") && IsShortTimeout(option.substr(6)) ? "timeo=600"
                                                                                 : option;
}

// One command for all of a mount's findings, or each would undo the one before. A read-only mount
// stays soft unless that is the finding.
std::string MountCured(const Share& mount, bool harden = false) {
  return MountAgain(mount, [&](const std::string& option) {
    return WithUsualTimeout(
        UnlessSmallSize(MovedToTcp(harden || !mount.Has("ro") ? MadeHard(option) : option)));
  });
}

void CheckMounts(const Host& host, Findings& found) {
  for (const Share& mount : host.mounts) {
    if (mount.Soft()) {
      found.push_back({"soft-mount", mount.Has("ro") ? Severity::kInfo : Severity::kWarning,
                       mount.target + " is a soft mount", mount.line,
                       "A WRITE that times out is dropped while later ones land, which leaves "
                       "holes. Only fsync or close tells. Mount it hard.",
                       MountCured(mount, true)});
    }
    if (mount.Transport() == "udp") {
      found.push_back({"udp-mount", Severity::kWarning, mount.target + " uses UDP", mount.line,
                       "One lost fragment loses the whole call, and on a fast link the 16-bit IP "
                       "ID wraps and can join the wrong ones. Use TCP.",
                       MountCured(mount)});
    }
    if ((IsSmallSize(mount.Get("rsize")) || IsSmallSize(mount.Get("wsize"))) &&
        mount.Transport() != "udp") {
      found.push_back({"small-transfer-size", Severity::kWarning,
                       mount.target + " has a small rsize or wsize", mount.line,
                       "Leave it out. Client and server then agree on the largest, usually 1 MiB.",
                       MountCured(mount)});
    }
    if (const int64_t tenths = Number(mount.Get("timeo"));
        IsShortTimeout(mount.Get("timeo")) && mount.Transport() != "udp") {
      found.push_back(
          {"short-timeout", Severity::kWarning, mount.target + " has a timeo that is meant for UDP",
           mount.line,
           fmt::format("timeo is in tenths of a second, so this is {:g} s. The transport repeats "
                       "what is lost by itself, and a large call to a busy server takes longer. {} "
                       "Use the default, timeo=600.",
                       static_cast<double>(tenths) / 10,
                       mount.Soft() ? "A soft mount then gives up on it."
                                    : "NFSv3 then sends it again, which adds to the load."),
           MountCured(mount)});
    }
    if (mount.Has("intr") || mount.Has("nointr")) {
      found.push_back(
          {"intr-ignored", Severity::kInfo, "intr has no effect", mount.line,
           "Since Linux 2.6.25 a fatal signal always ends a wait for NFS, and no other does.",
           RemoveIntrFromFstab(mount)});
    }
  }
}

void CheckExports(const Host& host, Findings& found) {
  for (const Share& share : host.exports) {
    if (share.Has("async") && share.Has("rw")) {
      found.push_back(
          {"async-export", Severity::kWarning, share.source + " is exported async", share.line,
           "The server acknowledges data that is not on disk, so a crash loses it and "
           "no client is told. Change it to sync for this path, and reload the exports.",
           ExportSync(share)});
    }
  }
}

void CheckThreads(const Host& host, Findings& found) {
  const int64_t threads = host.gauges.contains("nfsd.threads") ? host.gauges.at("nfsd.threads") : 0;
  const std::string more = fmt::format(
      "rpc.nfsd {}", std::max<int64_t>({2 * threads, std::min(4 * host.cpus, 256), 16}));
  if (threads > 0 && threads < host.cpus) {
    found.push_back({"nfsd-threads", Severity::kInfo,
                     "nfsd has fewer threads than the host has CPUs",
                     fmt::format("{} threads, {} CPUs", threads, host.cpus),
                     "Each call holds a thread while it waits for the disk. Idle ones cost little. "
                     "Set it in /etc/nfs.conf too.",
                     more});
  }
  // Each enqueued transport wakes a thread if one is idle. Old kernels count it when none was.
  const int64_t enqueued = host.Count("nfsd.enqueued");
  const bool queued = enqueued >= kEnoughCalls && 2 * host.Count("nfsd.woken") < enqueued;
  if (queued || Repeats(host, "nfsd.all_threads_busy")) {
    found.push_back({"nfsd-queueing", Severity::kWarning, "calls wait for an nfsd thread",
                     queued ? host.Quote("nfsd.enqueued") + "; " + host.Quote("nfsd.woken")
                            : host.Quote("nfsd.all_threads_busy"),
                     "Add threads, unless the disks or the CPUs are already saturated.", more});
  }
}

void CheckReplyCache(const Host& host, Findings& found) {
  if (Notable(host, "nfsd.rc.hits", "nfsd.rc.misses")) {
    found.push_back({"reply-cache-hits", Severity::kWarning,
                     "clients repeat calls that nfsd has already answered",
                     host.Quote("nfsd.rc.hits") + "; " + host.Quote("nfsd.rc.misses"),
                     "Replies are lost, or come later than the clients' timeo. Look for drops on "
                     "this side, and move clients to TCP.",
                     "ip -s link; nfsstat -s -o net"});
  }
}

void CheckRetransmissions(const Host& host, Findings& found) {
  std::vector<std::string> subjects;
  for (const Share& mount : host.mounts) {
    if (host.counters.contains(mount.target + ".calls")) {
      subjects.push_back(mount.target);
    }
  }
  for (const std::string& name : subjects.empty() ? std::vector<std::string>{"nfs"} : subjects) {
    const bool timeouts = Repeats(host, name + ".timeouts") ||
                          100 * host.Count(name + ".timeouts") > host.Count(name + ".calls");
    if (timeouts || Notable(host, name + ".retransmissions", name + ".calls")) {
      found.push_back(
          {"rpc-retransmissions", Severity::kWarning,
           timeouts ? "NFS calls have timed out" : "NFS calls are sent again",
           fmt::format("{}; {}", host.Quote(name + (timeouts ? ".timeouts" : ".retransmissions")),
                       host.Quote(name + ".calls")),
           "Calls or replies are lost, or the server is slow. A timeo above the default hides that "
           "and cures nothing.",
           "ip -s link; nstat -az IpReasmFails TcpRetransSegs"});
    }
  }
}

}  // namespace

std::vector<Check> NfsChecks() {
  return {{"mounts: their options and exposure", {Topic::kMounts}, CheckMounts},
          {"exports", {Topic::kExports}, CheckExports},
          {"nfsd's threads and queueing", {Topic::kNfsd}, CheckThreads},
          {"nfsd's reply cache", {Topic::kNfsd}, CheckReplyCache},
          {"retransmissions", {Topic::kNfsClient}, CheckRetransmissions}};
}

}  // namespace fraglab::doctor

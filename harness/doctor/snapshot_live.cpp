#include <fmt/format.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <unistd.h>

#include <climits>

#include "doctor/log.h"
#include "doctor/snapshot.h"
#include "doctor/tables.h"

namespace fraglab::doctor {
namespace {

constexpr int kReadAllOfTheLog = 3;
constexpr int kSizeOfTheLog = 10;

// As `ethtool -k` has it. Reading a feature needs no privilege.
std::string Feature(const std::string& link, const char* name, uint32_t command) {
  const Fd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ethtool_value value = {.cmd = command};
  ifreq request = {};
  link.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = reinterpret_cast<char*>(&value);
  return ::ioctl(socket.get(), SIOCETHTOOL, &request) != 0
             ? ""
             : fmt::format("{}: {}\n", name, value.data != 0 ? "on" : "off");
}

// Connecting a datagram socket finds the route, and sends nothing. 0 if there is none.
int PathMtu(const std::string& address) {
  const addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
  addrinfo* server = nullptr;
  if (::getaddrinfo(address.c_str(), "2049", &hints, &server) != 0) {
    return 0;
  }
  const bool six = server->ai_family == AF_INET6;
  const Fd socket(::socket(server->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  int mtu = 0;
  socklen_t size = sizeof mtu;
  if (::connect(socket.get(), server->ai_addr, server->ai_addrlen) == 0) {
    ::getsockopt(socket.get(), six ? SOL_IPV6 : SOL_IP, six ? IPV6_MTU : IP_MTU, &mtu, &size);
  }
  ::freeaddrinfo(server);
  return mtu;
}

void ReadKernelBuffer(Snapshot& snapshot) {
  // With its prefixes the text is longer than the buffer, and the kernel would drop its start.
  const int64_t room = 4 * int64_t{std::max(::klogctl(kSizeOfTheLog, nullptr, 0), 1)};
  std::string text(std::min<int64_t>(room, INT_MAX), '\0');
  const int size = ::klogctl(kReadAllOfTheLog, text.data(), static_cast<int>(text.size()));
  if (size < 0) {
    snapshot.unread.emplace_back(SystemError("the kernel's log was not read").what());
    return;
  }
  LogReader reader(snapshot.logs[kDmesg]);
  reader.Feed(std::string_view(text).substr(0, size));
  reader.Finish();
}

}  // namespace

Snapshot TakeLiveSnapshot() {
  Snapshot snapshot = TakeSnapshot("/");
  Files& files = snapshot.tables;
  std::error_code no_sysfs;
  for (const fs::path& entry : fs::directory_iterator("/sys/class/net", no_sysfs)) {
    const std::string link = entry.filename();
    files[kFeatures + link] = fmt::format("Features for {}:\n{}{}", link,
                                          Feature(link, "tx-checksumming", ETHTOOL_GTXCSUM),
                                          Feature(link, "scatter-gather", ETHTOOL_GSG));
  }
  files[kPageSize] = std::to_string(::sysconf(_SC_PAGESIZE));
  Host host;
  ForEachPassage(files["proc/mounts"], [&](const Text& text) { ReadNfsTables(text, host); });
  for (const Share& mount : host.mounts) {
    if (const int mtu = PathMtu(mount.Get("addr")); mtu > 0) {
      files[kPathMtu + mount.Get("addr")] = std::to_string(mtu);
    }
  }
  ReadKernelBuffer(snapshot);
  return snapshot;
}

}  // namespace fraglab::doctor

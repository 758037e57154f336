#include "agent/send_cost.h"

#include <netdb.h>
#include <nlohmann/json.hpp>
#include <x86intrin.h>

#include <algorithm>
#include <memory>

#include "util/files.h"

namespace fraglab {
namespace {

constexpr size_t kDatagrams = 501;

Fd ConnectUdp(const std::string& address) {
  const addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(address.c_str(), "9", &hints, &found) != 0) {
    throw BadInput(address + " is not an address");
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  Fd socket(::socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket || ::connect(socket.get(), found->ai_addr, found->ai_addrlen) != 0) {
    throw SystemError("cannot connect to " + address);
  }
  return socket;
}

}  // namespace

nlohmann::json SendCost(const Job& job) {
  const Fd socket = ConnectUdp(job["address"]);
  const std::vector<size_t> writes = job["writes"];
  const std::string data(std::ranges::max(writes), 'x');
  std::vector<uint64_t> ticks(kDatagrams);
  for (uint64_t& sample : ticks) {
    const uint64_t start = __rdtsc();
    for (const size_t& size : writes) {
      if (::send(socket.get(), data.data(), size, &size == &writes.back() ? 0 : MSG_MORE) < 0) {
        throw SystemError("cannot send");
      }
    }
    sample = __rdtsc() - start;
  }
  // The median leaves out the sends that an interrupt fell into.
  std::ranges::sort(ticks);
  return {{"ticks", ticks[kDatagrams / 2]}};
}

}  // namespace fraglab

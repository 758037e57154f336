#include "agent/datagram_cost.h"

#include <fcntl.h>
#include <netdb.h>
#include <nlohmann/json.hpp>
#include <sched.h>
#include <x86intrin.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <thread>

#include "util/clock.h"
#include "util/files.h"

namespace fraglab {
namespace {

constexpr size_t kWarmUp = 8;
constexpr size_t kDatagrams = kWarmUp + 96;

// `attach` is connect or bind.
Fd UdpSocket(const std::string& address, decltype(::connect) attach) {
  const addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(address.c_str(), "9", &hints, &found) != 0) {
    throw BadInput(address + " is not an address");
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  Fd socket(::socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket || attach(socket.get(), found->ai_addr, found->ai_addrlen) != 0) {
    throw SystemError("cannot make a socket for " + address);
  }
  return socket;
}

void SendBytes(const Fd& socket, const std::string& data, size_t size, int flags) {
  if (::send(socket.get(), data.data(), size, flags) < 0) {
    throw SystemError("cannot send");
  }
}

void EnterNamespace(const Fd& network) {
  if (::setns(network.get(), CLONE_NEWNET) != 0) {
    throw SystemError("cannot enter a network namespace");
  }
}

// A median would leave out what is done only now and then, such as refilling a cache.
nlohmann::json MeanTicks(const std::vector<uint64_t>& ticks) {
  return {{"ticks", std::reduce(ticks.begin() + kWarmUp, ticks.end()) / (ticks.size() - kWarmUp)}};
}

}  // namespace

nlohmann::json SendCost(const Job& job) {
  const std::vector<size_t> writes = job["writes"];
  const std::string data(std::ranges::max(writes), 'x');
  std::vector<Fd> holders(job["held"].get<size_t>());
  for (Fd& holder : holders) {
    holder = UdpSocket(job["address"], ::connect);
    SendBytes(holder, data, 1, MSG_MORE);
  }
  const Fd socket = UdpSocket(job["address"], ::connect);
  std::vector<uint64_t> ticks(kDatagrams);
  for (uint64_t& sample : ticks) {
    const uint64_t start = __rdtsc();
    for (const size_t& size : writes) {
      SendBytes(socket, data, size, &size == &writes.back() ? 0 : MSG_MORE);
    }
    sample = __rdtsc() - start;
  }
  return MeanTicks(ticks);
}

nlohmann::json ReceiveCost(const Job& job) {
  const Fd receiver = UdpSocket(job["address"], ::bind);
  const Fd own = Open("/proc/thread-self/ns/net", O_RDONLY);
  EnterNamespace(Open(job["namespace"].get<std::string>(), O_RDONLY));
  const Fd sender = UdpSocket(job["address"], ::connect);
  EnterNamespace(own);

  std::string data(job["size"].get<size_t>(), 'x');
  std::vector<uint64_t> ticks(kDatagrams);
  for (uint64_t& sample : ticks) {
    SendBytes(sender, data, data.size(), 0);
    std::this_thread::sleep_for(Seconds(0.01));
    const uint64_t start = __rdtsc();
    if (::recv(receiver.get(), data.data(), data.size(), MSG_DONTWAIT) != std::ssize(data)) {
      throw SystemError("a datagram did not arrive");
    }
    sample = __rdtsc() - start;
  }
  return MeanTicks(ticks);
}

}  // namespace fraglab

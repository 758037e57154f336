#include "agent/netlink.h"

#include <fmt/format.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <rdma/rdma_netlink.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <map>
#include <vector>

#include "util/fd.h"

namespace fraglab {
namespace {

template <typename T>
T As(std::string_view bytes) {
  T value = {};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// The body of each message. The kernel makes none larger than the buffer that it was last given.
template <typename Body>
std::vector<std::string> Dump(int protocol, uint16_t type, const Body& body) {
  const struct {
    nlmsghdr header;
    Body body;
  } request = {
      {.nlmsg_len = sizeof request, .nlmsg_type = type, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
      body};
  const Fd socket(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol));
  ::send(socket.get(), &request, sizeof request, 0);
  std::vector<std::string> bodies;
  std::array<char, 4096> buffer;
  for (ssize_t got = 0;
       (got = ::recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT)) > 0;) {
    for (std::string_view rest(buffer.data(), got); rest.size() >= sizeof(nlmsghdr);) {
      const auto header = As<nlmsghdr>(rest);
      if (header.nlmsg_type < NLMSG_MIN_TYPE) {
        return bodies;
      }
      bodies.emplace_back(rest.substr(sizeof header, header.nlmsg_len - sizeof header));
      rest.remove_prefix(std::min<size_t>(NLMSG_ALIGN(header.nlmsg_len), rest.size()));
    }
  }
  return bodies;
}

using NetlinkAttributes = std::multimap<int, std::string_view>;

NetlinkAttributes AttributesIn(std::string_view bytes) {
  NetlinkAttributes found;
  while (bytes.size() >= sizeof(nlattr)) {
    const auto attribute = As<nlattr>(bytes);
    found.emplace(attribute.nla_type & NLA_TYPE_MASK,
                  bytes.substr(sizeof attribute, attribute.nla_len - sizeof attribute));
    bytes.remove_prefix(std::min<size_t>(NLA_ALIGN(attribute.nla_len), bytes.size()));
  }
  return found;
}

std::string_view Get(const NetlinkAttributes& attributes, int type) {
  const auto found = attributes.find(type);
  return found == attributes.end() ? "" : found->second;
}

}  // namespace

std::string QueuePairs() {
  // enum ib_qp_type and enum ib_qp_state.
  constexpr std::array kTypes = {"SMI", "GSI", "RC", "UC", "UD", "other"};
  constexpr std::array kStates = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
  const struct {
    nlattr attribute = {sizeof(nlattr) + sizeof(uint32_t), RDMA_NLDEV_ATTR_DEV_INDEX};
    uint32_t device = 0;
  } first;
  std::string text;
  for (const std::string& body :
       Dump(NETLINK_RDMA, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_QP_GET), first)) {
    for (const auto& [type, entry] :
         AttributesIn(Get(AttributesIn(body), RDMA_NLDEV_ATTR_RES_QP))) {
      const NetlinkAttributes qp = AttributesIn(entry);
      const auto number = [&](int key) { return As<uint32_t>(Get(qp, key)); };
      text += fmt::format(
          "lqpn {} type {} state {} sq-psn {} rq-psn {}\n", number(RDMA_NLDEV_ATTR_RES_LQPN),
          kTypes.at(std::min<size_t>(number(RDMA_NLDEV_ATTR_RES_TYPE), kTypes.size() - 1)),
          kStates.at(number(RDMA_NLDEV_ATTR_RES_STATE)), number(RDMA_NLDEV_ATTR_RES_SQ_PSN),
          number(RDMA_NLDEV_ATTR_RES_RQ_PSN));
    }
  }
  return text;
}

std::string Qdiscs() {
  std::string text;
  for (const std::string_view body : Dump(NETLINK_ROUTE, RTM_GETQDISC, tcmsg{})) {
    const NetlinkAttributes qdisc = AttributesIn(body.substr(sizeof(tcmsg)));
    const auto stats = As<tc_stats>(Get(qdisc, TCA_STATS));
    const std::string_view kind = Get(qdisc, TCA_KIND);
    std::array<char, IF_NAMESIZE> link = {};
    ::if_indextoname(As<tcmsg>(body).tcm_ifindex, link.data());
    text += fmt::format("{} {}: {} packets and {} bytes queued, {} dropped\n", link.data(),
                        kind.substr(0, kind.find('\0')), stats.qlen, stats.backlog, stats.drops);
  }
  return text;
}

}  // namespace fraglab

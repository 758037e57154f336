#include <algorithm>

#include "doctor/tables.h"
#include "util/regex.h"

namespace fraglab::doctor {
namespace {

// What ibstat and ibstatus print.
bool ReadIbstat(const Text& text, Host& host) {
  static const RE2 title(R"((?i)(?:CA:?|Infiniband device) '(\S+)'(?: port (\d{1,3}) status:)?)");
  static const RE2 port(R"(Port (\d{1,3}):)");
  static const RE2 field(R"(([A-Za-z_ ]+): *(?:\d+: *)?(\S.*))");
  std::string adapter;
  const size_t before = host.ports.size();
  for (const Line& line : text) {
    std::string number;
    if (FullMatch(line.text, title, &adapter, &number)) {
      host.adapters.try_emplace(adapter);
    }
    if (adapter.empty()) {
      continue;
    }
    if (!number.empty() || FullMatch(line.text, port, &number)) {
      host.ports.push_back({adapter, static_cast<int>(Number(number))});
    } else if (std::string name, value; FullMatch(line.text, field, &name, &value)) {
      name = Lower(name);
      Port unnamed;
      Port& last = host.ports.size() > before ? host.ports.back() : unnamed;
      if (name == "ca type") {
        host.adapters[adapter].type = value;
      } else if (name == "firmware version") {
        host.adapters[adapter].firmware = value;
      } else if (name == "state" && last.state.empty()) {
        last.state = Lower(value).starts_with("init") ? "init" : Lower(value);
      } else if (name == "physical state" || name == "phys state") {
        last.physical = value;
      } else if (name == "link layer" || name == "link_layer") {
        last.infiniband = Lower(value) == "infiniband" || value == "IB";
      }
    }
  }
  // One that was cut off before its state tells nothing.
  std::erase_if(host.ports, [](const Port& cut) { return cut.state.empty(); });
  if (host.ports.size() > before) {
    host.known.insert(Topic::kPorts);
  }
  // Both commands may have been run.
  std::set<std::tuple<std::string, int, std::string>> seen;
  std::erase_if(host.ports, [&](const Port& it) {
    return !seen.emplace(it.adapter, it.number, it.state).second;
  });
  return !adapter.empty();
}

// What `ibv_devinfo -v` prints of SGEs.
bool ReadDevinfo(const Text& text, Host& host) {
  std::string adapter;
  bool any = false;
  for (const Line& line : text) {
    if (line.words.size() == 2 && line.words[0] == "hca_id:") {
      adapter = line.words[1];
    } else if (line.words.size() == 2 && line.words[0] == "max_sge:" && !adapter.empty()) {
      host.adapters[adapter].send_sges =
          static_cast<int>(std::min<int64_t>(Number(line.words[1]), 1024));
      any = true;
    }
  }
  return any;
}

// What `ip -d link`, `ip address` and `ethtool -k` print.
bool ReadLinks(const Text& text, Host& host) {
  static const RE2 title(R"(\d+: ([^\s:@]+)(?:@\S+)?: <(\S*)> mtu (\d{1,6}).*)");
  static const RE2 features(R"((?:Features|Offload parameters) for (\S+):)");
  static const RE2 mode(R"(^ipoib .*\bmode +(\w+))");
  NetLink* link = nullptr;
  for (const Line& line : text) {
    const std::vector<std::string>& words = line.words;
    std::string name;
    std::string flags;
    if (int mtu = 0; FullMatch(line.text, title, &name, &flags, &mtu)) {
      link = &host.links[name];
      link->mtu = mtu;
      link->up = PartialMatch(flags, R"(\bUP\b)");
      link->loopback = flags.starts_with("LOOPBACK");
      link->carrier = !flags.starts_with("NO-CARRIER");
      // For want of its next line, which grep or `ip -o` may have taken.
      link->ipoib =
          name.starts_with("ib") || line.text.find("link/infiniband") != std::string::npos;
      host.known.insert(Topic::kLinks);
    } else if (FullMatch(line.text, features, &name)) {
      link = &host.links[name];
    } else if (link == nullptr || words.size() < 2) {
      continue;
    } else if (words[0] == "link/infiniband") {
      link->ipoib = true;
      link->address = words[1];
    } else if (words[0] == "scatter-gather:") {
      link->sg = words[1] == "on";
    } else if (words[0] == "tx-checksumming:") {
      link->checksum = words[1] == "on";
    } else {
      PartialMatch(line.text, mode, &link->mode);
    }
  }
  return link != nullptr;
}

// What ifconfig prints of an IPoIB link, in its old form and its new.
bool ReadIfconfig(const Text& text, Host& host) {
  static const RE2 title(R"(([^\s:]+):? +(?:Link encap:|flags=).*)");
  static const RE2 mtu(R"((?:MTU:|mtu )(\d{1,6}))");
  static const RE2 address(R"((?:encap:(?:InfiniBand|UNSPEC) +HWaddr|^infiniband) (\S+))");
  NetLink* link = nullptr;
  for (const Line& line : text) {
    if (std::string name; FullMatch(line.text, title, &name)) {
      link = &host.links[name];
      link->loopback = name == "lo";
      host.known.insert(Topic::kLinks);
    }
    if (link != nullptr) {
      PartialMatch(line.text, mtu, &link->mtu);
      if (PartialMatch(line.text, address)) {
        link->ipoib = link->from_ifconfig = true;
      }
    }
  }
  return link != nullptr;
}

// /proc/net/arp, and what `ip neighbour` prints.
bool ReadNeighbours(const Text& text, Host& host) {
  static const RE2 arp(R"(([\d.]+) +0x(\w+) +0x(\w+) +\S+ +\S+ +(\S+))");
  static const RE2 listed(
      R"(([\da-f.:]+) dev (\S+) .*?(FAILED|INCOMPLETE|REACHABLE|STALE|DELAY|PROBE|PERMANENT))");
  bool any = false;
  for (const Line& line : text) {
    std::string address;
    std::string type;
    std::string state;
    std::string link;
    if (FullMatch(line.text, arp, &address, &type, &state, &link) ||
        FullMatch(line.text, listed, &address, &link, &state) ||
        line.text.starts_with("IP address  ")) {
      any = true;
      host.known.insert(Topic::kNeighbours);
      if ((type == "20" || link.starts_with("ib")) &&
          (state == "0" || state == "FAILED" || state == "INCOMPLETE")) {
        host.lost_neighbours.push_back(address.append(" on ").append(link));
      }
    }
  }
  return any;
}

}  // namespace

bool ReadFabricTables(const Text& text, Host& host) {
  bool any = false;
  for (const auto read : {ReadIbstat, ReadDevinfo, ReadLinks, ReadIfconfig, ReadNeighbours}) {
    any = read(text, host) || any;
  }
  return any;
}

}  // namespace fraglab::doctor

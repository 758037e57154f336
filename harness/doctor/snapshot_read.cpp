#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "doctor/merge.h"
#include "doctor/snapshot.h"
#include "doctor/tables.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

constexpr int kInfinibandType = 32;
constexpr int kLoopbackType = 772;

void ReadLinkFile(const std::string& name, const std::string& file, const std::string& value,
                  Host& host) {
  NetLink& link = host.links[name];
  if (file == "type") {
    // sosreport copies a few of a link's files, but not this one, and no adapter's.
    host.known.insert({Topic::kSysfs, Topic::kPorts, Topic::kModules, Topic::kDeviceCounters});
    link.ipoib = Number(value) == kInfinibandType;
    link.loopback = Number(value) == kLoopbackType;
  } else if (file == "mtu") {
    host.known.insert(Topic::kLinks);
    link.mtu = static_cast<int>(std::min<int64_t>(Number(value), 1 << 20));
  } else if (file == "mode") {
    link.mode = value;
    link.ipoib = true;
  } else if (file == "flags" && value.size() > 2) {
    link.up = Number(value.substr(2), 16) % 2 == 1;
  } else if (file == "carrier") {
    link.carrier = value != "0";
  } else if (file == "address") {
    link.address = value;
  } else if (file == "statistics/tx_dropped") {
    host.counters[name + ".tx_dropped"] = Number(value);
    host.known.insert(Topic::kDeviceCounters);
  }
}

void ReadAdapterFile(const std::string& name, const std::string& file, const std::string& value,
                     Host& host) {
  Adapter& adapter = host.adapters[name];
  host.known.insert(Topic::kPorts);
  int number = 0;
  std::string attribute;
  if (!FullMatch(file, R"(ports/(\d{1,3})/(?:\w*counters/)?(.*))", &number, &attribute)) {
    if (file == "fw_ver") {
      adapter.firmware = value;
    } else if (file == "hca_type") {
      adapter.type = value;
    } else if (file == "parent") {
      adapter.underlay = value;
    }
    return;
  }
  Port& port = host.PortOf(name, number);
  // "4: ACTIVE".
  const std::string word(Trim(std::string_view(value).substr(value.find(':') + 1)));
  if (attribute == "state") {
    port.state = Lower(word);
  } else if (attribute == "phys_state") {
    port.physical = word;
  } else if (attribute == "link_layer") {
    port.infiniband = word == "InfiniBand";
  } else {
    host.counters[name + "/" + std::to_string(number) + "." + attribute] = Number(value);
    host.known.insert(Topic::kDeviceCounters);
  }
}

std::string Bytes(const std::string& hex) {
  std::string bytes;
  for (size_t i = 0; i + 1 < hex.size(); i += 2) {
    bytes += static_cast<char>(Number(hex.substr(i, 2), 16));
  }
  return bytes;
}

// IPv4's table has its addresses as little-endian numbers.
void ReadRoutes(const Text& table, Host& host) {
  for (const Line& line : table) {
    const std::vector<std::string>& words = line.words;
    if (words.size() == 11 && words[1].size() == 8) {
      const std::string network = Bytes(words[1]);
      host.routes.push_back({{network.rbegin(), network.rend()},
                             std::popcount<uint64_t>(Number(words[7], 16)),
                             words[0]});
    } else if (words.size() == 10 && words[0].size() == 32 && words[1].size() == 2 &&
               (words[9] != "lo" || words[1] != "00")) {
      host.routes.push_back({Bytes(words[0]), static_cast<int>(Number(words[1], 16)), words[9]});
    }
  }
}

void ReadTableFile(const std::string& path, const std::string& content, Host& host) {
  bool known = false;
  const auto read = [&](const Text& text) {
    if (path.ends_with("route")) {
      ReadRoutes(text, host);
    } else if (path.ends_with("portlist")) {
      for (const Line& line : text) {
        host.served.insert(line.words[0]);
      }
    } else {
      known |= ReadTables(text, host);
    }
  };
  TableSplitter splitter(read);
  splitter.Feed(content);
  splitter.Finish();
  if (splitter.overlong()) {
    host.unread.push_back(
        fmt::format("{} has a line of over {}", path, FormatSize(LineSplitter::kLongestLine)));
  }
  // These always have rows. Others may have only a heading.
  if (!known && !content.empty() && FullMatch(path, "proc/(buddyinfo|mounts|net/snmp)")) {
    host.unread.push_back(path + " was not read: it is not as the kernel writes it");
  }
  if (path.ends_with("exports")) {
    host.known.insert(Topic::kExports);
  }
}

// The kernel's table does not tell which file an export is from.
void NoteExportFiles(const Files& files, Host& host) {
  std::map<std::string, std::string> homes;
  for (const auto& [path, content] : files) {
    if (path.starts_with("etc/exports")) {
      Host own;
      ReadTableFile(path, content, own);
      for (const Share& share : own.exports) {
        if (share.Has("async")) {
          homes.try_emplace(share.source, "/" + path);
          homes.try_emplace(share.source + " " + share.target, "/" + path);
        }
      }
    }
  }
  for (Share& share : host.exports) {
    const auto exact = homes.find(share.source + " " + share.target);
    share.file = exact != homes.end() ? exact->second : homes[share.source];
  }
}

void ReadOneFile(const Files& files, const std::string& path, const std::string& content,
                 Host& host) {
  static const RE2 in_class("sys/class/(net|infiniband)/([^/]+)/(.+)");
  const std::string value(Trim(std::string_view(content).substr(0, 4096)));
  if (std::string kind, name, file; FullMatch(path, in_class, &kind, &name, &file)) {
    (kind == "net" ? ReadLinkFile : ReadAdapterFile)(name, file, value, host);
  } else if (path.starts_with("sys/bus/pci/")) {
    const fs::path device = fs::path(path).parent_path();
    if ((value.starts_with("0x0207") || value.starts_with("0x0c06")) &&
        !files.contains(device / "driver/.")) {
      host.driverless.push_back(device.filename());
    }
  } else if (path == "sys/module/ib_ipoib/.") {
    host.modules.insert("ib_ipoib");
  } else if (path.starts_with("proc/sys/net/")) {
    std::string sysctl = path.substr(path.find("net/"));
    std::ranges::replace(sysctl, '/', '.');
    host.sysctls[sysctl] = value;
    host.known.insert(Topic::kSysctls);
  } else if (path.starts_with(kPathMtu)) {
    host.path_mtus[path.substr(kPathMtu.size())] =
        static_cast<int>(std::min<int64_t>(Number(value), 1 << 20));
  } else if (path == kPageSize) {
    host.NotePageSize(Number(value));
  } else if (path.ends_with("/hpage_pmd_size")) {
    // On arm64 a huge page is what one page of 8-byte entries maps. Others have at most 16 MiB.
    host.NotePageSize(Number(value) == 32 << 20    ? 16 << 10
                      : Number(value) == 512 << 20 ? 64 << 10
                                                   : 0);
  } else if (path.ends_with("/osrelease")) {
    host.NoteRelease(value.substr(0, kLongestQuote));
  } else if (path == kUnread) {
    for (const std::string_view note : Lines(content)) {
      host.unread.emplace_back(note);
    }
  } else {
    ReadTableFile(path, content, host);
  }
}

// The rotated files of one log follow each other. Different logs overlap.
void ReadLogs(const Snapshot& snapshot, Host& host) {
  static const RE2 rotated(R"((.*/(?:kern\.log|[a-z]+))(?:\.(\d{1,4})\b)?(.*))");
  // Oldest first: the highest number, or the earliest date.
  std::map<std::string, std::map<std::tuple<int64_t, bool, std::string>, const LogFacts*>> logs;
  for (const auto& [path, facts] : snapshot.logs) {
    std::string log = path;
    std::string number;
    std::string rest;
    if (path.starts_with("var/")) {
      FullMatch(path, rotated, &log, &number, &rest);
    }
    logs[log][{number.empty() ? 1 : -Number(number), rest.empty(), path}] = &facts;
  }
  for (const auto& [name, parts] : logs) {
    LogFacts whole;
    for (const auto& [age, part] : parts) {
      AppendLog(*part, whole);
    }
    OverlayLog(whole, host.log);
    host.known.insert(Topic::kLog);
  }
}

}  // namespace

Host HostOf(const Snapshot& snapshot) {
  const Files& files = snapshot.tables;
  Host host{.unread = snapshot.unread};
  // What is in force comes before what is configured.
  for (const bool configured : {false, true}) {
    for (const auto& [path, content] : files) {
      if (path.starts_with("etc/") == configured) {
        ReadOneFile(files, path, content, host);
      }
    }
  }
  NoteExportFiles(files, host);
  ReadLogs(snapshot, host);
  std::erase_if(host.ports, [](const Port& port) { return port.state.empty(); });
  return host;
}

}  // namespace fraglab::doctor

#include <algorithm>

#include "doctor/tables.h"
#include "util/regex.h"

namespace fraglab::doctor {
namespace {

bool ReadBuddyinfo(const Text& text, Host& host) {
  static const RE2 row(R"(Node +(\d{1,4}), +zone +(\w{1,8})(?: +\d{1,12}){9,20})");
  bool any = false;
  for (const Line& line : text) {
    if (Zone zone; line.words[0] == "Node" && FullMatch(line.text, row, &zone.node, &zone.name)) {
      for (size_t column = 4; column < line.words.size(); ++column) {
        zone.blocks.push_back(Number(line.words[column]));
      }
      host.AddZone(zone);
      any = true;
    }
  }
  return any;
}

// /proc/net/snmp and netstat, snmp6, and what nstat prints. A pair that is cut off gives what it
// has.
bool ReadSnmp(const Text& text, Host& host) {
  static const RE2 group("(?:Ip|Tcp|Udp)(?:Ext)?:");
  static const RE2 single(R"((?:Ip|Tcp|Udp)6?[A-Z]\w+ +\d+(?: +[\d.]+)?)");
  bool any = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::vector<std::string>& names = text[i].words;
    if (i + 1 < text.size() && names[0] == text[i + 1].words[0] && FullMatch(names[0], group)) {
      const std::vector<std::string>& values = text[++i].words;
      for (size_t n = 1; n < std::min(names.size(), values.size()); ++n) {
        host.counters[names[0].substr(0, names[0].size() - 1) + names[n]] = Number(values[n]);
      }
      any = true;
    } else if (names.size() <= 3 && FullMatch(text[i].text, single)) {
      host.counters[names[0]] = Number(names[1]);
      any = true;
    }
  }
  if (any) {
    host.known.insert(Topic::kIpCounters);
  }
  return any;
}

// sysctl.conf, and what `sysctl -a` prints.
bool ReadSysctls(const Text& text, Host& host) {
  static const RE2 setting(R"(((?:net|vm|sunrpc)\.[\w.-]+) *= *([^#;]*?) *(?:[#;].*)?)");
  bool any = false;
  for (const Line& line : text) {
    if (std::string name, value; FullMatch(line.text, setting, &name, &value)) {
      host.sysctls[name] = value;
      host.known.insert(Topic::kSysctls);
      any = true;
    }
  }
  return any;
}

// What `getconf -a` prints of a page's size, and `uname -a`, `uname -r` or /proc/version of the
// kernel.
bool ReadKernel(const Text& text, Host& host) {
  static const RE2 release(
      R"((?:Linux \S+ )?([2-9]\.\d+\.\d+[-+][\w.+~-]{1,64}|[2-9]\.\d+\.\d+\b)( .*#\d.*)?)");
  bool any = false;
  for (const Line& line : text) {
    const std::vector<std::string>& words = line.words;
    if (words.size() == 2 && (words[0] == "PAGESIZE" || words[0] == "PAGE_SIZE")) {
      host.NotePageSize(Number(words[1]));
      any = true;
    } else if (std::string name;
               (words[0] == "Linux" ||
                (words.size() == 1 && line.text.find('-') != std::string::npos)) &&
               FullMatch(line.text, release, &name)) {
      host.NoteRelease(name);
      any = true;
    }
  }
  return any;
}

std::string ModuleName(const std::string& path) {
  std::string name = path.substr(path.rfind('/') + 1);
  std::ranges::replace(name, '-', '_');
  return name.substr(0, name.find(".ko"));
}

// /proc/modules and lsmod's table; and modules.dep, which lists what is to be loaded first last.
bool ReadModules(const Text& text, Host& host) {
  static const RE2 loaded(R"(\w+ \d+ (?:\d+|-) \S+ (?:Live|Loading|Unloading) .*)");
  static const RE2 listed(R"(\w+ +\d+ +\d+(?: +\S+)?)");
  static const RE2 needs(R"(\S+\.ko(?:\.\w+)?:)");
  bool any = false;
  bool lsmod = false;
  for (const Line& line : text) {
    const std::vector<std::string>& words = line.words;
    if (line.text.starts_with("Module ") && line.text.ends_with("Used by")) {
      lsmod = true;
    } else if (FullMatch(line.text, lsmod ? listed : loaded)) {
      host.modules.insert(words[0]);
      host.known.insert(Topic::kModules);
      any = true;
    } else if (FullMatch(words[0], needs)) {
      std::vector<std::string>& order = host.module_needs[ModuleName(words[0])] = {};
      std::transform(words.rbegin(), words.rend() - 1, std::back_inserter(order), ModuleName);
      any = true;
    }
  }
  return any;
}

bool ReadInterrupts(const Text& text, Host& host) {
  static const RE2 adapter("mthca|mlx[45]|hfi1|ib_qib|ipath");
  size_t cpus = 0;
  for (const Line& line : text) {
    if (line.words[0] == "CPU0" && line.words.back().starts_with("CPU")) {
      cpus = line.words.size();
      host.cpus = static_cast<int>(cpus);
      host.known.insert(Topic::kInterrupts);
    } else if (cpus > 0 && line.words.size() > cpus + 1 && line.words[0].ends_with(':') &&
               PartialMatch(line.text, adapter)) {
      Interrupt interrupt{.line = line.words[0],
                          .msi = !PartialMatch(line.text, "IO-APIC|XT-PIC|INTx")};
      for (size_t i = 1; i < line.words.size(); ++i) {
        if (i <= cpus) {
          interrupt.by_cpu.push_back(Number(line.words[i]));
        } else {
          interrupt.line.append(" ").append(line.words[i]);
        }
      }
      host.interrupts.push_back(interrupt);
    }
  }
  return cpus > 0;
}

}  // namespace

bool ReadSystemTables(const Text& text, Host& host) {
  bool any = false;
  for (const auto read :
       {ReadBuddyinfo, ReadSnmp, ReadSysctls, ReadKernel, ReadModules, ReadInterrupts}) {
    any = read(text, host) || any;
  }
  return any;
}

}  // namespace fraglab::doctor

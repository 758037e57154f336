#include <algorithm>
#include <sstream>

#include "doctor/tables.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

// Of a line of exports, which each of its clients repeats.
constexpr size_t kLongestExport = 1000;

std::map<std::string, std::string> Options(const std::string& list) {
  std::map<std::string, std::string> options;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    const size_t equals = std::min(item.find('='), item.size());
    const std::string name = Lower(item.substr(0, equals));
    // Of two opposites, the later holds.
    for (const auto& [one, other] :
         {std::pair{"hard", "soft"}, {"hard", "softerr"}, {"sync", "async"}, {"tcp", "udp"}}) {
      options.erase(name == one ? other : name == other ? one : "");
    }
    options[name] = Lower(item.substr(std::min(equals + 1, item.size())));
  }
  return options;
}

// fstab, /proc/mounts, and what `mount` prints.
bool ReadMount(const Line& line, std::set<std::string>& targets, Host& host) {
  static const RE2 listed(R"(([^#\s]\S*) on (\S.*) type (\S+) \((\S*)\))");
  static const RE2 table(
      R"(([^#\s]\S*)\s+(/\S*|none|swap)\s+([a-zA-Z][\w.]*)\s+([a-zA-Z_]\S*)(\s+\d+){0,2}(?:\s+#.*)?)");
  Share mount{.line = WithoutComment(line.text)};
  std::string type;
  std::string options;
  std::string pass;
  if (line.words.size() < 4 ||
      (!FullMatch(line.text, listed, &mount.source, &mount.target, &type, &options) &&
       !FullMatch(line.text, table, &mount.source, &mount.target, &type, &options, &pass))) {
    if (line.words.size() > 3 && line.words[0][0] != '#' && line.words[1][0] == '/' &&
        (line.words[2] == "nfs" || line.words[2] == "nfs4") && host.unread.size() < 100) {
      host.unread.push_back("the line that mounts " + line.words[1] + " was not understood");
    }
    return false;
  }
  if (Lower(type) == "nfs" || Lower(type) == "nfs4") {
    mount.options = Options(options);
    mount.listed = options;
    mount.type = Lower(type);
    if (mount.type == "nfs4") {
      mount.options.try_emplace("vers", "4.1");
    }
    host.AddMount(mount, !targets.insert(mount.target).second);
    return true;
  }
  // Four words could be prose.
  const bool sure = !pass.empty() || line.text.ends_with(')');
  if (sure) {
    host.known.insert(Topic::kMounts);
  }
  return sure;
}

// exports, etab, /proc/fs/nfsd/exports, and what `exportfs -v` prints on one line or two. `path` is
// that of the line before, if this one has none.
bool ReadExport(const Line& line, const std::string& path, Host& host) {
  static const RE2 client(R"(([^\s()]*)\(([a-zA-Z][^()]*)\))");
  const std::string quote =
      WithoutComment(path.empty() ? line.text : path + " " + line.text).substr(0, kLongestExport);
  std::string source = path;
  if (path.empty() && !PartialMatch(line.text, "^\"([^\"]*)\"", &source)) {
    source = line.words[0];
  }
  std::string defaults;
  bool any = false;
  for (const std::string& word : line.words) {
    std::string options;
    Share share{.source = source, .line = quote};
    if (word.starts_with('#')) {
      break;
    }
    if (word.starts_with('-') && &word != line.words.data()) {
      defaults = word.substr(1);
    } else if (word != source &&
               (FullMatch(word, client, &share.target, &options) || !defaults.empty())) {
      share.target = share.target.empty() && options.empty() ? word : share.target;
      share.options = Options(std::string(defaults).append(",").append(options));
      const auto has = [&](const char* name) { return share.Has(name); };
      if (std::ranges::none_of(
              std::array{"rw", "ro", "sync", "async", "no_subtree_check", "no_root_squash"}, has)) {
        continue;
      }
      any = true;
      host.AddExport(share);
    }
  }
  return any;
}

bool ReadExports(const Text& text, Host& host) {
  bool any = false;
  std::string alone;
  for (const Line& line : text) {
    const bool starts = line.text.starts_with('/') || line.text.starts_with("\"/");
    if (starts || !alone.empty()) {
      any = ReadExport(line, starts ? "" : alone, host) || any;
    }
    alone = starts && line.words.size() == 1 ? line.text : "";
  }
  return any;
}

// Its rows are "OP: calls transmissions timeouts ...", with 8 or 9 numbers.
bool ReadMountstats(const Text& text, Host& host) {
  static const RE2 device(R"(device (\S+) mounted on (\S+) with fstype (\S+).*)");
  bool any = false;
  Share mount;
  for (const Line& line : text) {
    const std::vector<std::string>& words = line.words;
    if (std::string type;
        words[0] == "device" && FullMatch(line.text, device, &mount.source, &mount.target, &type)) {
      any = true;
      host.known.insert(Topic::kNfsClient);
      mount.target = type == "nfs" || type == "nfs4" ? mount.target : "";
    } else if (!mount.target.empty() && words[0] == "opts:" && words.size() > 1) {
      host.AddMount({mount.source, mount.target, Options(words[1]),
                     mount.source + " " + mount.target + " " + words[1]});
    } else if (!mount.target.empty() && (words.size() == 9 || words.size() == 10) &&
               FullMatch(words[0], "[A-Z_]+:")) {
      host.Add(mount.target + ".calls", Number(words[1]));
      host.Add(mount.target + ".retransmissions",
               std::max<int64_t>(Number(words[2]) - Number(words[1]), 0));
      host.Add(mount.target + ".timeouts", Number(words[3]));
    }
  }
  return any;
}

// /proc/net/rpc/nfsd and nfs, and /proc/fs/nfsd/pool_stats.
bool ReadRpcStatistics(const Text& text, Host& host) {
  static const RE2 row(R"((?:rc|th|rpc|\d+)(?: +[\d.]+){2,})");
  bool any = false;
  bool pools = false;
  for (const Line& line : text) {
    const std::vector<std::string>& words = line.words;
    pools = line.text.starts_with("# pool packets-arrived") || (pools && words.size() == 5);
    if (!FullMatch(line.text, row)) {
      continue;
    }
    Topic topic = Topic::kNfsd;
    if (words[0] == "rc" && words.size() == 4) {
      host.counters["nfsd.rc.hits"] = Number(words[1]);
      host.counters["nfsd.rc.misses"] = Number(words[2]);
    } else if (words[0] == "th") {
      host.gauges["nfsd.threads"] = Number(words[1]);
      host.counters["nfsd.all_threads_busy"] = Number(words[2]);
    } else if (words[0] == "rpc" && words.size() == 4) {
      host.counters["nfs.calls"] = Number(words[1]);
      host.counters["nfs.retransmissions"] = Number(words[2]);
      topic = Topic::kNfsClient;
    } else if (pools) {
      host.Add("nfsd.enqueued", Number(words[2]));
      host.Add("nfsd.woken", Number(words[3]));
    } else {
      continue;
    }
    host.known.insert(topic);
    any = true;
  }
  return any;
}

}  // namespace

std::string WithoutComment(const std::string& line) {
  return std::string(Trim(std::string_view(line).substr(0, line.find(" #"))));
}

bool ReadNfsTables(const Text& text, Host& host) {
  bool any = false;
  std::set<std::string> targets;
  for (const Line& line : text) {
    any = ReadMount(line, targets, host) || any;
  }
  for (const auto read : {ReadExports, ReadMountstats, ReadRpcStatistics}) {
    any = read(text, host) || any;
  }
  return any;
}

}  // namespace fraglab::doctor

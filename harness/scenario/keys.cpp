#include "scenario/keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>

#include "guest/qemu.h"
#include "kernel/variants.h"
#include "kinds/faults.h"
#include "kinds/tables.h"
#include "result/mtu_search.h"
#include "result/names.h"
#include "util/error.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kMaxSize = uint64_t{64} << 30;

template <typename Enum>
Field EnumField(Enum& value) {
  return IndexField(
      {kNamesOf<Enum>.begin(), kNamesOf<Enum>.end()},
      [&value] { return static_cast<size_t>(value); },
      [&value](size_t index) { value = static_cast<Enum>(index); });
}

template <typename Kind>
Field KindField(const Kind*& value, std::span<const Kind* const> kinds) {
  std::vector<std::string> names;
  for (const Kind* kind : kinds) {
    names.push_back(kind->name);
  }
  return IndexField(
      names, [&value, kinds] { return std::ranges::find(kinds, value) - kinds.begin(); },
      [&value, kinds](size_t index) { value = kinds[index]; });
}

template <typename Kind>
void AddOwnKeys(std::span<const Kind* const> kinds, OwnKeys& own, Fields& fields) {
  for (const Kind* kind : kinds) {
    for (const std::string& key : kind->own_keys) {
      fields[key] = TextField(own.values[key]);
    }
  }
}

Field ExpectField(Scenario& scenario, const std::string& variant) {
  return {[&scenario, variant](const std::string& text) {
            std::string name;
            ChoiceField(name, {"clean", "corrupt", "stalled", "failed"}).set(text);
            scenario.expect[variant] = Parse<Outcome>(name);
          },
          [&scenario, variant] {
            const auto expected = scenario.expect.find(variant);
            return std::string(expected == scenario.expect.end() ? "" : Name(expected->second));
          }};
}

Field StableMtuField(Scenario& scenario, const std::string& variant) {
  return {[&scenario, variant](const std::string& text) {
            ParseMtuRange(text);
            scenario.stable_mtu[variant] = text;
          },
          [&scenario, variant] {
            const auto range = scenario.stable_mtu.find(variant);
            return range == scenario.stable_mtu.end() ? "" : range->second;
          }};
}

// TOML reads 4.0 as the number 4.
Field VersionField(NfsVersion& version) {
  const Field field = EnumField(version);
  return {[field](const std::string& text) { field.set(text == "4" ? "4.0" : text); }, field.get};
}

// They go to the kernel, which refuses those that only mount.nfs knows, such as bg.
Field OptionsField(std::string& options) {
  return {[&options](const std::string& text) {
            Require(!PartialMatch(Trim(text), R"([\s\x00])"),
                    "options are joined by commas, with no spaces");
            options = Trim(text);
          },
          [&options] { return options; }};
}

Field AppendField(std::string& append) {
  return {[&append](const std::string& text) {
            Require(AppendProblem(text).empty(), AppendProblem(text));
            append = text;
          },
          [&append] { return append; }};
}

// For these two, each line that is set adds an item.
Field PackageField(std::set<std::string>& packages) {
  return {[&packages](const std::string& text) {
            for (const std::string_view name : Words(text)) {
              Require(FullMatch(name, "[a-z0-9][a-z0-9+.-]+"),
                      fmt::format("'{}' is not a package's name", name));
              packages.emplace(name);
            }
          },
          [&packages] { return fmt::to_string(fmt::join(packages, "\n")); }};
}

Field ShareField(std::vector<Share>& shares) {
  const auto add = [&shares](std::string_view text) {
    const size_t colon =
        fs::is_directory(text) ? text.size() : std::min(text.rfind(":/"), text.size());
    const fs::path host = text.substr(0, colon);
    Require(fs::is_directory(host), fmt::format("'{}' is not a directory", host.string()));
    const fs::path absolute = (fs::absolute(host) / "").lexically_normal().parent_path();
    const fs::path guest =
        colon == text.size()
            ? absolute
            : (fs::path(text.substr(colon + 1)) / "").lexically_normal().parent_path();
    Require(!FullMatch(guest.native(),
                       "/|/(mnt|export|proc|sys|dev|run/shares)(/.*)?|/"
                       "(s?bin|lib|lib64|usr|etc|var|run|tmp|host|output)|/usr/(s?bin|lib)"),
            fmt::format("the guests need their own {}: write it as DIR:/ANOTHER", guest.string()));
    std::erase_if(shares, [&](const Share& other) { return other.guest == guest; });
    shares.push_back({absolute, guest});
  };
  return {[add](const std::string& text) { std::ranges::for_each(Lines(text), add); },
          [&shares] {
            std::string text;
            for (const Share& share : shares) {
              text += fmt::format("{}{}:{}", text.empty() ? "" : "\n", share.host.string(),
                                  share.guest.string());
            }
            return text;
          }};
}

}  // namespace

Fields FieldsOf(Scenario& s) {
  Fields fields = {
      {"description", TextField(s.description)},
      {"memory", SizeField(s.memory, 128 * kMiB, kMaxSize)},
      {"clients", IntField(s.clients, 1, program::kMostClients)},
      {"cpus", IntField(s.cpus, 1, VmOptions::kMostCpus)},
      {"append", AppendField(s.append)},
      {"large_folios", BoolField(s.large_folios)},
      {"share", ShareField(s.shares)},
      {"package", PackageField(s.packages)},
      {"link.type", KindField(s.link.kind, LinkKinds())},
      {"link.mode", EnumField(s.link.mode)},
      {"link.mtu", IntField(s.link.mtu, 1280, 65520)},
      {"link.sg", BoolField(s.link.sg)},
      {"link.max_send_sge", IntField(s.link.max_send_sge, 1, LinkSpec::kMostSendSges)},
      {"link.ip", IntField(s.link.ip, 4, 6)},
      {"link.route_mtu", IntField(s.link.route_mtu, 0, 65520)},
      {"link.late", EnumField(s.link.late)},
      {"link.late_seconds", SecondsField(s.link.late_seconds, 0.1)},
      {"export.fs", EnumField(s.exported.fs)},
      {"export.sync", BoolField(s.exported.sync)},
      {"export.threads", IntField(s.exported.threads, 1, 64)},
      {"export.lease", IntField(s.exported.lease, 0, 3600)},
      {"export.size", SizeField(s.exported.size, 0, kMaxSize)},
      {"export.options", OptionsField(s.exported.options)},
      {"mount.version", VersionField(s.mount.version)},
      {"mount.options", OptionsField(s.mount.options)},
      {"mount.wait", BoolField(s.mount.wait)},
      {"mount.proto", EnumField(s.mount.proto)},
      {"mount.recovery", EnumField(s.mount.recovery)},
      {"mount.rsize", SizeField(s.mount.rsize, 0, kMiB)},
      {"mount.wsize", SizeField(s.mount.wsize, 0, kMiB)},
      {"mount.timeo", IntField(s.mount.timeo, 1, MountSpec::kLongestTimeo)},
      {"mount.retrans", IntField(s.mount.retrans, 0, 100)},
      {"workload.kind", KindField(s.workload.kind, WorkloadKinds())},
      {"workload.size", SizeField(s.workload.size, 1, kMaxSize)},
      {"workload.chunk", SizeField(s.workload.chunk, 1, 16 * kMiB)},
      {"workload.stall_seconds", SecondsField(s.workload.stall_seconds, 0.5)},
      {"workload.timeout", SecondsField(s.workload.timeout, 1)},
      {"workload.may_drop", BoolField(s.workload.may_drop)},
      {"pressure.kind", KindField(s.pressure.kind, PressureKinds())},
      {"pressure.guest", EnumField(s.pressure.guest)},
      {"pressure.order", IntField(s.pressure.order, 1, 10)},
      {"pressure.slab", BoolField(s.pressure.slab)},
      {"pressure.from", SizeField(s.pressure.from, 0, kMaxSize)},
      {"pressure.bytes", SizeField(s.pressure.bytes, 1, kMaxSize)},
      {"pressure.seconds", SecondsField(s.pressure.seconds, 0.1)},
      {"trials",
       {IntField(s.trials, 1, kMostTrials).set,
        [&s] { return s.trials == 0 ? "" : std::to_string(s.trials); }}},
      {"search.from", IntField(s.search.from, 0, 65520)},
      {"search.step", IntField(s.search.step, 1, 65520)},
      {"hunt.seconds", SecondsField(s.hunt.seconds, 0)},
      {"hunt.shrink_seconds", SecondsField(s.hunt.shrink_seconds, 0)},
      {"hunt.known", TextField(s.hunt.known)},
      {"evidence.allocation_failures", IntField(s.least_failures, 0, INT_MAX)},
      {"evidence.of", EnumField(s.evidence_of)},
      {"expect.fate", ChoiceField(s.fate, {"reported", "silent", "unsynced", "none"})},
      {"expect.most_refused", ChoiceField(s.most_refused, VariantNames())},
  };
  AddOwnKeys(WorkloadKinds(), s.own, fields);
  AddOwnKeys(PressureKinds(), s.own, fields);
  for (const std::string& variant : VariantNames()) {
    fields["expect." + variant] = ExpectField(s, variant);
    fields["expect.stable_mtu." + variant] = StableMtuField(s, variant);
  }
  return fields;
}

void Set(Scenario& scenario, const std::string& key, const std::string& text) {
  scenario.given.emplace_back(key, text);
  for (const std::string guest : kNamesOf<Role>) {
    const std::string prefix = "sysctl." + guest + ".";
    if (key.starts_with(prefix)) {
      scenario.sysctls[Parse<Role>(guest)][key.substr(prefix.size())] = text;
      return;
    }
    if (key.starts_with("evidence." + guest + ".")) {
      int& least = scenario.evidence[key.substr(key.find('.') + 1)];
      SetField({{key, IntField(least, 0, INT_MAX)}}, key, text);
      return;
    }
  }
  Require(!key.starts_with("sysctl."),
          "unknown key '" + key + "'; a sysctl goes under 'sysctl.client' or 'sysctl.server'");
  SetField(FieldsOf(scenario), key, text);
}

Fields FieldsOf(Fault& fault) {
  Fields fields = {{"fault.guest", {[&fault](const std::string& text) { SetVictim(fault, text); }}},
                   {"fault.seconds", SecondsField(fault.seconds, 0)},
                   {"fault.after", SecondsField(fault.after, 0)},
                   {"fault.action", KindField(fault.kind, FaultKinds())},
                   {"fault.early", BoolField(fault.early)},
                   {"fault.outage", SecondsField(fault.outage, 0)}};
  AddOwnKeys(FaultKinds(), fault.own, fields);
  return fields;
}

std::map<std::string, std::string> Settings(Scenario scenario) {
  std::map<std::string, std::string> settings;
  for (const auto& [key, field] : FieldsOf(scenario)) {
    if (const std::string text = field.get(); !text.empty()) {
      settings[key] = text;
    }
  }
  for (const auto& [guest, sysctls] : scenario.sysctls) {
    for (const auto& [name, value] : sysctls) {
      settings[fmt::format("sysctl.{}.{}", Name(guest), name)] = value;
    }
  }
  for (const auto& [counter, least] : scenario.evidence) {
    settings["evidence." + counter] = std::to_string(least);
  }
  return settings;
}

std::map<std::string, std::string> OwnSettings(const Scenario& scenario) {
  const auto defaults = Settings({});
  auto settings = Settings(scenario);
  std::erase_if(settings, [&](const auto& item) {
    return defaults.contains(item.first) && defaults.at(item.first) == item.second;
  });
  return settings;
}

}  // namespace fraglab

#include "scenario/keys.h"

#include <fmt/format.h>

#include <climits>

#include "kernel/variants.h"
#include "kinds/tables.h"
#include "result/mtu_search.h"
#include "result/names.h"
#include "util/error.h"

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

Fields FieldsOf(Scenario& s) {
  Fields fields = {
      {"description", TextField(s.description)},
      {"memory", SizeField(s.memory, 128 * kMiB, kMaxSize)},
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
      {"mount.version", EnumField(s.mount.version)},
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

}  // namespace

void Set(Scenario& scenario, const std::string& key, const std::string& text) {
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
  Fields fields = {{"fault.guest", EnumField(fault.guest)},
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

}  // namespace fraglab

#include "intake/hosts.h"

#include <fmt/format.h>

#include <algorithm>

#include "doctor/merge.h"

namespace fraglab::doctor {
namespace {

using Group = std::vector<const Input*>;

bool AreOfTwoHosts(const Input& one, const Input& other) {
  // As n1/dmesg and n2/dmesg, but not as etc/exports and proc/fs/nfsd/exports.
  const bool namesakes = one.path.filename() == other.path.filename() &&
                         (one.host.known.contains(Topic::kLog) ||
                          std::ranges::distance(one.path) == std::ranges::distance(other.path));
  return &one != &other && (namesakes || Contradict(one.host, other.host));
}

bool IsContested(const Input& input, const Group& others) {
  return std::ranges::any_of(others,
                             [&](const Input* other) { return AreOfTwoHosts(input, *other); });
}

Host Joined(const std::string& name, Group group) {
  std::ranges::sort(group);
  Host host{.origin = name};
  for (const Input* input : group) {
    Merge(input->host, host);
  }
  return host;
}

// A directory that agrees with itself is a host. A file that contradicts no other may be of any.
void AddHosts(const Group& inputs, std::vector<Host>& hosts) {
  std::map<fs::path, Group> folders;
  for (const Input* input : inputs) {
    folders[input->whole_host ? input->path : input->path.parent_path()].push_back(input);
  }
  std::map<std::string, Group> apart;
  Group shared;
  bool guessed = false;
  for (const auto& [folder, files] : folders) {
    const auto has_contested = [&, &own = files](const Group& among) {
      return std::ranges::any_of(own, [&](const Input* file) { return IsContested(*file, among); });
    };
    if (has_contested(inputs) && !has_contested(files)) {
      std::ranges::copy(files, std::back_inserter(apart[folder.empty() ? "." : folder]));
      continue;
    }
    for (const Input* file : files) {
      (IsContested(*file, inputs) ? apart[file->path] : shared).push_back(file);
      guessed = true;
    }
  }
  if (apart.empty()) {
    hosts.push_back(Joined(inputs.front()->path, shared));
  }
  for (auto& [name, group] : apart) {
    group.insert(group.end(), shared.begin(), shared.end());
    hosts.push_back(Joined(name, group));
    if (guessed) {
      hosts.back().unread.push_back(fmt::format(
          "{} contradicts another input, so they are of two hosts, and it is not known which "
          "files belong with it: give each host's files a directory, or a run of their own",
          name));
    }
  }
}

}  // namespace

std::vector<Host> HostsOf(std::vector<Input> inputs) {
  for (Input& input : inputs) {
    input.path = input.path.lexically_normal();
  }
  const auto order = [](const Input& input) { return std::pair(!input.whole_host, input.path); };
  std::ranges::sort(inputs, {}, order);
  inputs.erase(std::ranges::unique(inputs, {}, order).begin(), inputs.end());
  const bool several = std::ranges::count(inputs, true, &Input::whole_host) > 1;
  std::vector<Host> hosts;
  Group rest;
  for (const Input& input : inputs) {
    if (several && input.whole_host) {
      hosts.push_back(Joined(input.path, {&input}));
    } else {
      rest.push_back(&input);
    }
  }
  if (!rest.empty()) {
    AddHosts(rest, hosts);
  }
  return hosts;
}

}  // namespace fraglab::doctor

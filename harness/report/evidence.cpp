#include "report/evidence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/phrases.h"
#include "result/cause.h"
#include "result/names.h"
#include "util/text.h"

namespace fraglab {
namespace {

std::string BuildOf(const VariantResult& variant) {
  const size_t own = variant.OwnPatches().size();
  if (!variant.commit.empty()) {
    return fmt::format("{} (commit {:.12})", variant.name, variant.commit);
  }
  if (own > 0) {
    return fmt::format("{} (with a series of {})", variant.name, Counted(own, "patch", "es"));
  }
  return variant.name + (variant.role == VariantRole::kCandidate ? " (the work tree as it was)"
                                                                 : " (without the series)");
}

std::string MountOf(const Trial& trial) {
  std::vector<std::string> kept;
  for (size_t at = 0; at < trial.mount.size();) {
    const size_t end = std::min(trial.mount.find(',', at), trial.mount.size());
    const std::string option = trial.mount.substr(at, end - at);
    for (const char* name : {"vers=", "proto=", "wsize=", "soft", "hard", "timeo=", "retrans="}) {
      if (option.starts_with(name)) {
        kept.push_back(option);
      }
    }
    at = end + 1;
  }
  return fmt::format("{}", fmt::join(kept, ", "));
}

void AddRefusals(const std::vector<const FailedWrite*>& writes, std::vector<std::string>& steps) {
  std::set<std::string> sites;
  uint64_t refused = 0;
  uint64_t queued = 0;
  double first = 0;
  for (const FailedWrite* write : writes) {
    if (write->HasCause()) {
      first = sites.empty() ? write->refused_at : std::min(first, write->refused_at);
      sites.insert(fmt::format("order {} in {}() ({})", write->order, write->caller, write->gfp));
      ++(write->refused > 0 ? refused : queued);
    }
  }
  if (sites.empty()) {
    return;
  }
  steps.push_back(
      fmt::format("From {:.1f} s, allocations failed: {}.", first, fmt::join(sites, "; ")));
  std::vector<std::string> parts;
  if (refused > 0) {
    parts.push_back(fmt::format("the socket refused {} with ENOBUFS", Counted(refused, "WRITE")));
  }
  if (queued > 0) {
    parts.push_back(fmt::format("{} waited behind refused ones and never left the client",
                                Counted(queued, "WRITE")));
  }
  steps.push_back(fmt::format("So {}.", fmt::join(parts, ", and ")));
}

std::string Ending(const Cause& cause) {
  std::set<std::string> errors;
  double last = 0;
  for (const FailedWrite* write : cause.writes) {
    errors.insert(write->rpc_error == "ETIMEDOUT" ? "timed out with " + write->error
                                                  : "failed with " + write->error);
    last = std::max(last, write->time);
  }
  return fmt::format("{} {:.1f} s, {} {}.", cause.explained > 0 ? "So by" : "By", last,
                     Counted(cause.writes.size(), "WRITE"), fmt::join(errors, " or "));
}

}  // namespace

std::string Significance(const std::vector<Tally>& tallies) {
  if (tallies.size() < 2 || tallies[0].role() != VariantRole::kBaseline ||
      tallies[1].role() != VariantRole::kCandidate || tallies.front().part != tallies.back().part ||
      tallies[0].FailureRate().failures <= tallies[1].FailureRate().failures ||
      tallies[1].FailureRate().trials == 0) {
    return "";
  }
  const double needed = tallies[0].part->significance;
  const double p = ChanceOfMoreFailures(tallies[0].FailureRate(), tallies[1].FailureRate());
  return fmt::format(
      "{} (Fisher's exact test, one-sided, p = {:.2g}).",
      p <= (needed > 0 ? std::min(needed, 0.05) : 0.05)
          ? "That " + tallies[0].variant + " failed more often is unlikely to be chance"
          : "With so few trials, or so small a difference, it could be chance",
      p);
}

std::string WhatWasCompared(const Run& run) {
  std::map<std::string, std::vector<const VariantResult*>> by_source;
  for (const VariantResult& variant : run.variants) {
    by_source[variant.kernel].push_back(&variant);
  }
  std::vector<std::string> sentences;
  for (const auto& [source, variants] : by_source) {
    const std::string& release = variants[0]->release;
    const bool alike =
        std::ranges::count(variants, release, &VariantResult::release) == std::ssize(variants);
    std::vector<std::string> builds;
    builds.reserve(variants.size());
    for (const VariantResult* variant : variants) {
      builds.push_back(BuildOf(*variant) + (alike ? "" : ", which is " + variant->release + ","));
    }
    std::string text = fmt::format("Linux{}{}: {}{}", alike ? " " + release : "",
                                   by_source.size() > 1 && !source.empty() ? " from " + source : "",
                                   builds.size() == 1 ? "only " : "",
                                   fmt::join(builds, builds.size() == 2 ? " against " : "; "));
    sentences.push_back(text.substr(0, text.find_last_not_of(',') + 1) + ".");
  }
  if (std::ranges::any_of(run.trials, [](const Trial& any) { return any.link.type == "ipoib"; })) {
    sentences.emplace_back(
        "NFS and IPoIB are the kernel's own; the InfiniBand adapter is software.");
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

std::vector<std::pair<std::string, std::string>> WhatWasTested(const Run& run,
                                                               const std::vector<Tally>& tallies) {
  std::set<std::string> releases;
  std::set<std::string> links;
  std::set<std::string> mounts;
  for (const Tally& tally : tallies) {
    if (tally.build != nullptr) {
      releases.insert(tally.build->release);
    }
    for (const Trial* trial : tally.trials) {
      if (!trial->mount.empty() && trial->probe <= 1) {
        const char* device =
            trial->link.type == "ipoib" ? "a software adapter (rxe)" : "virtio-net";
        links.insert(Describe(trial->link) + ", on " + device);
        mounts.insert(MountOf(*trial));
      }
    }
  }
  std::vector<std::pair<std::string, std::string>> facts = {
      {"kernel", fmt::format("{}{}, in QEMU with {}", fmt::join(releases, ", "),
                             run.debug ? " with debug options" : "", run.accelerator)},
      {"link", fmt::format("{}", fmt::join(links, "; "))},
      {"mount", fmt::format("{}", fmt::join(mounts, "; "))}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::vector<std::string> ChainOfCause(const Trial& trial, const Damage& range) {
  const Cause cause = CauseOf(range, trial.failed_writes);
  std::vector<std::string> steps;
  AddRefusals(cause.writes, steps);
  if (!cause.writes.empty()) {
    steps.push_back(Ending(cause));
  }
  if (cause.explained > 0) {
    steps.push_back(fmt::format("So {} never reached the server: {}.", FormatSize(cause.explained),
                                Name(range.kind)));
  }
  if (cause.explained < range.length) {
    steps.push_back(
        fmt::format("Unexplained: the trace ties {} to no failed allocation{}.",
                    FormatSize(range.length - cause.explained),
                    trial.trace_events_dropped > 0 ? ", but some of its events were dropped" : ""));
  }
  return steps;
}

std::string Describe(const ClientView& view) {
  if (!view.checked) {
    return view.error;
  }
  if (view.only_client == 0 && view.only_server == 0) {
    return "the same as the server's";
  }
  return fmt::format(
      "differs: {} damaged only there, and {} of the server's damage hidden by its cache",
      FormatSize(view.only_client), FormatSize(view.only_server));
}

}  // namespace fraglab

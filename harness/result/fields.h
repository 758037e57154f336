// The keys of run.json, listed once for both writing and reading.
#pragma once

#include <concepts>

#include "result/run.h"

namespace fraglab {

template <typename T, typename Record>
concept MaybeConst = std::same_as<const T, const Record>;

void ForEachField(MaybeConst<Damage> auto& damage, auto&& visit) {
  visit("offset", damage.offset);
  visit("length", damage.length);
  visit("kind", damage.kind);
  visit("fate", damage.fate);
}

void ForEachField(MaybeConst<Link> auto& link, auto&& visit) {
  visit("type", link.type);
  visit("mode", link.mode);
  visit("mtu", link.mtu);
  visit("sg", link.sg);
}

void ForEachField(MaybeConst<Calls> auto& calls, auto&& visit) {
  visit("write", calls.write);
  visit("read", calls.read);
  visit("fsync", calls.fsync);
  visit("close", calls.close);
}

void ForEachField(MaybeConst<Pressure> auto& pressure, auto&& visit) {
  visit("order", pressure.order);
  visit("exhausted", pressure.exhausted);
  visit("pinned_pages", pressure.pinned_pages);
  visit("from", pressure.from);
  visit("to", pressure.to);
  visit("seconds", pressure.seconds);
  visit("bytes_moved", pressure.bytes_moved);
  visit("longest_stall", pressure.longest_stall);
  visit("reclaimed_pages", pressure.reclaimed_pages);
  visit("injected", pressure.injected);
  visit("by_command", pressure.by_command);
}

void ForEachField(MaybeConst<FailureSite> auto& site, auto&& visit) {
  visit("order", site.order);
  visit("gfp", site.gfp);
  visit("caller", site.caller);
  visit("stack", site.stack);
  visit("count", site.count);
}

void ForEachField(MaybeConst<FailedWrite> auto& write, auto&& visit) {
  visit("offset", write.offset);
  visit("length", write.length);
  visit("time", write.time);
  visit("error", write.error);
  visit("rpc_error", write.rpc_error);
  visit("sent", write.sent);
  visit("refused", write.refused);
  visit("refused_others", write.refused_others);
  visit("refused_at", write.refused_at);
  visit("order", write.order);
  visit("gfp", write.gfp);
  visit("caller", write.caller);
}

void ForEachField(MaybeConst<Sample> auto& sample, auto&& visit) {
  visit("time", sample.time);
  visit("free_blocks", sample.free_blocks);
  visit("failed_allocations", sample.failed_allocations);
  visit("fallbacks", sample.fallbacks);
  visit("rpc_errors", sample.rpc_errors);
  visit("bytes", sample.bytes);
}

void ForEachField(MaybeConst<ClientView> auto& view, auto&& visit) {
  visit("checked", view.checked);
  visit("only_client", view.only_client);
  visit("only_server", view.only_server);
  visit("error", view.error);
}

void ForEachField(MaybeConst<Boot> auto& boot, auto&& visit) {
  visit("link_ready", boot.link_ready);
  visit("mount_tried", boot.mount_tried);
  visit("mount_error", boot.mount_error);
  visit("restored", boot.restored);
  visit("waited", boot.waited);
}

void ForEachField(MaybeConst<TrialFinding> auto& finding, auto&& visit) {
  visit("outcome", finding.outcome);
  visit("rule", finding.rule);
  visit("text", finding.text);
}

void ForEachField(MaybeConst<Stall> auto& stall, auto&& visit) {
  visit("began", stall.began);
  visit("ended", stall.ended);
  visit("resumed", stall.resumed);
  visit("reason", stall.reason);
  visit("state", stall.state);
}

void ForEachField(MaybeConst<Violation> auto& violation, auto&& visit) {
  visit("rule", violation.rule);
  visit("kind", violation.kind);
  visit("faults", violation.faults);
  visit("text", violation.text);
  visit("expected", violation.expected);
  visit("found", violation.found);
  visit("steps", violation.steps);
  visit("program", violation.program);
  visit("step", violation.step);
  visit("seen_at", violation.seen_at);
}

void ForEachField(MaybeConst<HuntFinding> auto& finding, auto&& visit) {
  visit("signature", finding.signature);
  visit("rule", finding.violation.rule);
  visit("scenario", finding.scenario);
  visit("variant", finding.variant);
  visit("known", finding.known);
  visit("violation", finding.violation);
  visit("trial", finding.trial);
  visit("sightings", finding.sightings);
  visit("first_seen", finding.first_seen);
  visit("reproducer", finding.reproducer);
  visit("reproduce", finding.reproduce);
  visit("replays", finding.replays);
  visit("reproduced", finding.reproduced);
}

void ForEachField(MaybeConst<Trial> auto& trial, auto&& visit) {
  visit("id", trial.id);
  visit("scenario", trial.scenario);
  visit("variant", trial.variant);
  visit("seed", trial.seed);
  visit("outcome", trial.outcome);
  visit("reason", trial.reason);
  visit("file_size", trial.file_size);
  visit("lost_bytes", trial.lost_bytes);
  visit("damage", trial.damage);
  visit("allocation_failures", trial.allocation_failures);
  visit("failure_sites", trial.failure_sites);
  visit("trace_events_dropped", trial.trace_events_dropped);
  visit("link", trial.link);
  visit("mount", trial.mount);
  visit("calls", trial.calls);
  visit("pressure", trial.pressure);
  visit("counters", trial.counters);
  visit("oops", trial.oops);
  visit("consoles", trial.consoles);
  visit("seconds", trial.seconds);
  visit("explained_bytes", trial.explained_bytes);
  visit("failed_writes", trial.failed_writes);
  visit("client_view", trial.client_view);
  visit("reproduce", trial.reproduce);
  visit("case", trial.case_name);
  visit("round", trial.round);
  visit("job", trial.job);
  visit("probe", trial.probe);
  visit("boot", trial.boot);
  visit("throughput", trial.throughput);
  visit("output", trial.output);
  visit("missing_evidence", trial.missing_evidence);
  visit("signature", trial.signature);
  visit("guest_died", trial.guest_died);
  visit("rig_errors", trial.rig_errors);
  visit("details", trial.details);
  visit("findings", trial.findings);
  visit("stall", trial.stall);
  visit("workload_started", trial.workload_started);
  visit("events", trial.events);
  visit("tests", trial.tests);
  visit("outputs", trial.outputs);
  visit("faults", trial.faults);
  visit("programs", trial.programs);
  visit("operations", trial.operations);
  visit("program_seconds", trial.program_seconds);
  visit("violation", trial.violation);
  visit("reproducer", trial.reproducer);
  visit("timeline", trial.timeline);
}

void ForEachField(MaybeConst<ScenarioResult> auto& scenario, auto&& visit) {
  visit("name", scenario.name);
  visit("verdict", scenario.verdict);
  visit("summary", scenario.summary);
  visit("description", scenario.description);
  visit("settings", scenario.settings);
  visit("expect", scenario.expect);
  visit("planned_trials", scenario.planned_trials);
  visit("kernel", scenario.kernel);
  visit("significance", scenario.significance);
  visit("p_value", scenario.p_value);
  visit("rate_not_ruled_out", scenario.rate_not_ruled_out);
  visit("weak", scenario.weak);
  visit("cases", scenario.cases);
}

void ForEachField(MaybeConst<SuiteCase> auto& test, auto&& visit) {
  visit("name", test.name);
  visit("status", test.status);
  visit("expected_to_fail", test.expected_to_fail);
  visit("log", test.log);
}

void ForEachField(MaybeConst<Suite> auto& suite, auto&& visit) {
  visit("name", suite.name);
  visit("kind", suite.kind);
  visit("variant", suite.variant);
  visit("cases", suite.cases);
  visit("error", suite.error);
  visit("oops", suite.oops);
  visit("console", suite.console);
  visit("seconds", suite.seconds);
  visit("kernel", suite.kernel);
  visit("job", suite.job);
  visit("reproduce", suite.reproduce);
}

void ForEachField(MaybeConst<VariantResult> auto& variant, auto&& visit) {
  visit("name", variant.name);
  visit("release", variant.release);
  visit("key", variant.key);
  visit("patches", variant.patches);
  visit("kernel", variant.kernel);
  visit("commit", variant.commit);
  visit("role", variant.role);
  visit("may_be_fixed", variant.may_be_fixed);
  visit("rig_patches", variant.rig_patches);
  visit("patch_ids", variant.patch_ids);
  visit("changes", variant.changes);
}

void ForEachField(MaybeConst<Night> auto& night, auto&& visit) {
  visit("plan", night.plan);
  visit("fingerprint", night.fingerprint);
  visit("shard", night.shard);
  visit("shards", night.shards);
  visit("rounds", night.rounds);
  visit("budget_spent", night.budget_spent);
  visit("skipped", night.skipped);
  visit("problems", night.problems);
}

void ForEachField(MaybeConst<Run> auto& run, auto&& visit) {
  visit("started", run.started);
  visit("seconds", run.seconds);
  visit("command", run.command);
  visit("kernel_source", run.kernel_source);
  visit("accelerator", run.accelerator);
  visit("accelerator_reason", run.accelerator_reason);
  visit("cpus", run.cpus);
  visit("append", run.append);
  visit("versions", run.versions);
  visit("guest_packages", run.guest_packages);
  visit("debug", run.debug);
  visit("seed", run.seed);
  visit("complete", run.complete);
  visit("night", run.night);
  visit("variants", run.variants);
  visit("scenarios", run.scenarios);
  visit("findings", run.findings);
  visit("suites", run.suites);
  visit("trials", run.trials);
}

}  // namespace fraglab

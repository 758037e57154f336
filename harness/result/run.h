// The content of run.json. Verdicts and reports are functions of this alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "integrity/damage.h"

namespace fraglab {

enum class Outcome { kClean, kCorrupt, kStalled, kCrashed, kNotExercised, kError, kFailed };
enum class Verdict {
  kFixed,
  kNotFixed,
  kRegressed,
  kAsExpected,
  kUnexpected,
  kInconclusive,
  kNoWorse
};
// What a variant is there for. A verdict compares the candidate with the baseline.
enum class VariantRole { kControl, kBaseline, kCandidate };

// The failures that a scenario sets out to provoke.
inline bool IsFailure(Outcome outcome) {
  return outcome == Outcome::kCorrupt || outcome == Outcome::kStalled ||
         outcome == Outcome::kFailed;
}

// As a guest reports it, not as the scenario asked for it.
struct Link {
  std::string type;  // ipoib or ethernet
  std::string mode;  // connected or datagram; empty on ethernet
  int mtu = 0;
  bool sg = false;

  bool operator==(const Link&) const = default;
};

// What the application was told. Results are "ok" or an errno name, and empty
// if the call was never made or never returned.
struct Calls {
  std::map<std::string, uint64_t> write;  // result -> count
  std::string fsync;
  std::string close;
  std::map<std::string, uint64_t> read;
};

// The fragmenter's or the allocator's own account, which does not come from the code under test.
struct Pressure {
  int order = 0;  // 0: the fragmenter was not used
  bool exhausted = false;
  uint64_t pinned_pages = 0;
  double from = 0;  // like all times in a trial, in seconds since its guests were started
  double to = 0;
  double seconds = 0;            // for which the workload ran under it
  uint64_t bytes_moved = 0;      // by the link, while it lasted
  double longest_stall = 0;      // seconds in which it moved next to nothing
  uint64_t reclaimed_pages = 0;  // under page-cache pressure
  uint64_t injected = 0;         // failures, by fail_page_alloc
  bool by_command =
      false;  // the scenario's own; a trial is then clean only if an allocation failed

  bool Shown() const { return exhausted || reclaimed_pages > 0 || injected > 0 || by_command; }
};

// Failed allocations on the data path with the same order, flags and stack.
struct FailureSite {
  int order = 0;
  std::string gfp;
  std::string caller;
  std::vector<std::string> stack;
  uint64_t count = 0;
};

// A WRITE that the NFS client gave up, and what the trace shows of why.
struct FailedWrite {
  uint64_t offset = 0;
  uint64_t length = 0;
  double time = 0;
  std::string error;      // what writeback was told
  std::string rpc_error;  // why the RPC ended, if the client decided that
  bool sent = false;      // it left the client at least once
  // Sends that were refused for a failed allocation: its own, and others' while it waited.
  uint64_t refused = 0;
  uint64_t refused_others = 0;
  // The first of its own, or else of the others.
  double refused_at = 0;
  int order = 0;
  std::string gfp;
  std::string caller;

  // One that was sent may have been lost on the way instead.
  bool HasCause() const {
    return !sent && rpc_error == "ETIMEDOUT" && refused + refused_others > 0;
  }
};

// The guest under pressure at one time. All but the free blocks are since the sample before.
struct Sample {
  double time = 0;
  std::vector<uint64_t> free_blocks;  // by order, less the per-CPU lists
  uint64_t failed_allocations = 0;    // in either guest
  uint64_t fallbacks = 0;
  uint64_t rpc_errors = 0;  // in the client
  uint64_t bytes = 0;       // both ways on the link
};

// The file as the writing client reads it back, against the server's own. In bytes of damage.
struct ClientView {
  bool checked = false;
  uint64_t only_client = 0;
  uint64_t only_server = 0;
  std::string error;
};

// In seconds since the guests were started.
struct Boot {
  double link_ready = 0;
  double mount_tried = 0;
  std::string mount_error;  // of a first try that did not wait for the link
  bool restored = false;    // the guests went on from a snapshot, and so does the clock
  double waited = 0;        // for a late link, as long as it was seen to be down
};

// What one checker found. A trial's outcome is that of its gravest.
struct TrialFinding {
  Outcome outcome = Outcome::kError;
  std::string rule;
  std::string text;
};

// The longest time without progress, if it was long enough to count.
struct Stall {
  double began = 0;
  double ended = 0;  // or else the trial did
  bool resumed = false;
  std::string reason;                        // one sentence
  std::map<std::string, std::string> state;  // as last captured, by "GUEST: HEADING"
};

enum class CaseStatus { kPass, kFail, kSkip };

struct SuiteCase {
  std::string name;  // with its parents, joined by '.'
  CaseStatus status = CaseStatus::kFail;
  bool expected_to_fail = false;  // it needs the fix, and this variant lacks it
  std::string log;                // diagnostics, or the reason for a skip
};

// A program broke a rule of NFS's contract, or the kernel reported a fault while it ran.
struct Violation {
  std::string rule;
  std::string kind;                 // what like violations of that rule share
  std::vector<std::string> faults;  // the actions that came before it
  std::string text;
  std::string expected;
  std::string found;
  std::string steps;     // up to it, with their results
  uint64_t program = 0;  // among the scenario's, from 0
  uint64_t step = 0;     // likewise
  double seen_at = 0;    // seconds into the run
};

struct Trial {
  std::string id;
  std::string scenario;
  std::string variant;
  uint64_t seed = 0;
  Outcome outcome = Outcome::kError;
  std::string reason;  // why this outcome, in a phrase
  uint64_t file_size = 0;
  uint64_t lost_bytes = 0;
  std::vector<Damage> damage;
  uint64_t allocation_failures = 0;
  std::vector<FailureSite> failure_sites;
  uint64_t trace_events_dropped = 0;
  Link link;
  std::string mount;  // the options in the client's /proc/mounts
  Calls calls;
  Pressure pressure;
  std::map<std::string, int64_t> counters;  // growth, named like "client.tx_dropped"
  std::string oops;
  std::vector<std::string> consoles;  // relative to the run folder
  double seconds = 0;
  uint64_t explained_bytes = 0;  // of those lost, with a whole chain of cause
  std::vector<FailedWrite> failed_writes;
  std::vector<Sample> timeline;
  ClientView client_view;
  std::string reproduce;  // a command line
  std::string case_name;
  uint64_t round = 0;  // from 1: trials of one round have one seed
  uint64_t job = 0;    // its place in the order of the run
  uint64_t probe = 0;  // from 1: its place in a search
  Boot boot;
  double throughput = 0;         // bytes of the file a second, from pressure.from until close
  std::string output;            // of a workload that is a command
  std::string missing_evidence;  // what the scenario asks for, and the trial did not show
  std::string signature;         // the same for all crashes of one bug
  bool guest_died = false;       // it stopped or hung by itself
  std::vector<std::string> rig_errors;  // of a first try that was repeated
  std::string details;                  // if this record is abridged, the file with all of it
  std::vector<TrialFinding> findings;   // the gravest first
  std::optional<Stall> stall;
  bool workload_started = false;
  std::string events;                // their file, relative to the run folder
  std::vector<SuiteCase> tests;      // of a command that prints KTAP
  std::vector<std::string> outputs;  // the files that a command left, relative to the run folder
  std::vector<std::string> faults;   // the actions that were injected, each once
  uint64_t programs = 0;             // that were begun
  uint64_t operations = 0;           // their calls
  double program_seconds = 0;
  std::optional<Violation> violation;
  std::string reproducer;  // the scenario file of a finding that this trial replays

  bool Shows(Outcome wanted) const {
    return outcome == wanted || std::ranges::count(findings, wanted, &TrialFinding::outcome) > 0;
  }
  int64_t Growth(const std::string& counter) const {
    const auto found = counters.find(counter);
    return found == counters.end() ? 0 : found->second;
  }
};

struct ScenarioResult {
  std::string name;
  std::string description;
  std::map<std::string, std::string> settings;  // every key, as --set takes it
  std::map<std::string, Outcome> expect;        // by variant
  uint64_t planned_trials = 0;                  // of each variant
  Verdict verdict = Verdict::kInconclusive;
  std::string summary;  // the verdict in a sentence
  std::string kernel;   // its source, in a run that may have several
  std::vector<ScenarioResult> cases;
  // The largest p_value that makes a fix. 0: that of planned_trials, had the user asked for those.
  double significance = 0;
  std::optional<double> p_value;             // one-sided, of the baseline against the candidate
  std::optional<double> rate_not_ruled_out;  // on the candidate, if all its trials were clean
  bool weak = false;                         // too few trials were asked for to mean much

  bool IsHunt() const {
    return settings.contains("hunt.seconds") && settings.at("hunt.seconds") != "0";
  }
};

struct Suite {
  std::string name;
  std::string kind;  // kunit or kselftest
  std::string variant;
  std::vector<SuiteCase> cases;  // run.json also gets their passed, failed and skipped counts
  std::string error;             // a harness error, or output that is incomplete
  std::string oops;              // a crash or kernel warning while it ran
  std::string console;           // relative to the run folder
  double seconds = 0;
  std::string kernel;     // as in ScenarioResult
  uint64_t job = 0;       // its place among the run's suites
  std::string reproduce;  // a command line
};

struct VariantResult {
  std::string name;
  std::string release;  // as uname -r gives it
  std::string key;      // the build's content hash
  std::vector<std::string> patches;
  std::string kernel;  // as in ScenarioResult
  std::string commit;  // if it is a --baseline
  VariantRole role = VariantRole::kControl;
  bool may_be_fixed = false;            // a baseline of the user's, which need not fail
  std::optional<uint64_t> rig_patches;  // so many of `patches`, from the first, are the rig series
  std::vector<std::string> patch_ids;   // of the rest, by `git patch-id --stable`
  std::string changes;                  // of a tree against its --baseline, in words

  std::span<const std::string> OwnPatches() const {
    return std::span(patches).subspan(std::min<size_t>(rig_patches.value_or(0), patches.size()));
  }
};

// What resuming, shards and the index of nights need to know of a run.
struct Night {
  std::string plan;         // its name; empty for `run`
  std::string fingerprint;  // of all in it that decides which trials there are
  uint64_t shard = 1;
  uint64_t shards = 1;
  uint64_t rounds = 0;                         // that were planned
  bool budget_spent = false;                   // before the last round
  std::map<std::string, std::string> skipped;  // combination -> reason
  std::vector<std::string> problems;           // that leave the results partial
};

// The violations of a hunt that have one signature.
struct HuntFinding {
  std::string signature;
  std::string scenario;
  std::string variant;
  bool known = false;
  Violation violation;     // of the shortest program that showed it
  std::string trial;       // that did
  uint64_t sightings = 0;  // among the trials that searched
  double first_seen = 0;   // seconds into the run
  std::string reproducer;  // a scenario file, relative to the run folder
  std::string reproduce;   // a command line
  uint64_t replays = 0;    // of that file, each in new guests
  uint64_t reproduced = 0;
};

struct Run {
  std::string started;  // ISO 8601, UTC
  double seconds = 0;
  std::string command;
  std::string kernel_source;
  std::string accelerator;  // kvm or tcg
  bool debug = false;
  uint64_t seed = 0;
  bool complete = false;  // false while it runs, and after an interruption
  std::vector<VariantResult> variants;
  std::vector<ScenarioResult> scenarios;
  std::vector<Suite> suites;
  std::vector<Trial> trials;
  Night night;
  std::string accelerator_reason;
  uint64_t cpus = 0;                            // of each guest; 0 in a run that does not record it
  std::string append;                           // to the guests' command line
  std::map<std::string, std::string> versions;  // of fraglab, qemu, compiler and linker
  std::map<std::string, std::string> guest_packages;  // with their "suite"
  std::vector<HuntFinding> findings;
};

}  // namespace fraglab

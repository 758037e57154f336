#include <fmt/format.h>

#include "campaign/history.h"
#include "campaign/merge.h"
#include "campaign/plan_file.h"
#include "campaign/run_folder.h"
#include "cli/commands.h"
#include "ownership/ownership.h"
#include "report/folder.h"
#include "report/index.h"
#include "result/json.h"
#include "util/interrupt.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {

ExitCode RunNight(const Plan& plan, const Session& session, bool dry_run, bool build_only) {
  Campaign campaign(plan, session);
  if (dry_run) {
    return DryRun(plan, session.json);
  }
  const bool indexed =
      session.out.empty() && campaign.description().night.shards == 1 && !build_only;
  if (indexed) {
    RequireReplaceable(session.results / "index.html", Product::kIndex);
  }
  try {
    campaign.Build();
  } catch (const Error& error) {
    // Or the index would go on showing the night before.
    if (indexed && !session.resume && !Interrupted()) {
      campaign.RecordFalseStart(error.what());
      UpdateHistory(session.results, 0);
    }
    throw;
  }
  if (build_only) {
    const Run& run = campaign.description();
    Print(session.json ? ToJson(run)
                       : fmt::format("built {}\n", Counted(run.variants.size(), "kernel")));
    return ExitCode::kOk;
  }
  return campaign.Execute([&](const Run& run, const fs::path& dir) {
    const ExitCode code = Conclude(run, dir, session.json);
    if (indexed) {
      const std::string trends =
          IndexText(UpdateHistory(session.results, run.complete ? plan.keep : 0));
      Print(session.json ? "" : "\n" + trends);
    }
    return code;
  });
}

ExitCode NightlyCommand(const NightlyOptions& options) {
  Plan plan = LoadPlan(options.plan, {options.kernels});
  plan.vm = options.vm;
  plan.suites = options.suites.Chosen(plan.suites);
  plan.budget = options.budget.empty() ? plan.budget : ParseDuration(options.budget);
  Session session = options.session;
  session.results = fs::path("results/nightly") / plan.name;
  return RunNight(plan, session, options.dry_run, options.build_only);
}

ExitCode MergeCommand(const MergeOptions& options, bool json) {
  const auto& [shards, out] = options;
  const Run joined = JoinShards(shards);
  for (const fs::path& shard : shards) {
    Require(!fs::exists(out) || !fs::equivalent(shard, out), "--out is one of the shards");
  }
  for (const std::string& problem : joined.night.problems) {
    Say(problem);
  }
  const Run merged = WriteMerged(joined, shards, CreateRunFolder(out, joined.started));
  WriteReports(merged, out);
  return Conclude(merged, out, json);
}

ExitCode HistoryCommand(const HistoryOptions& options, bool json) {
  const std::vector<NightSummary> nights = UpdateHistory(options.dir, options.keep);
  Print(json ? IndexJson(nights) : IndexText(nights));
  return DecidingNight(nights).standing;
}

}  // namespace fraglab

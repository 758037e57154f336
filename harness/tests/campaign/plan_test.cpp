#include "campaign/plan_file.h"
#include "tests/util/errors.h"

namespace fraglab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

Plan Load(const std::string& text) {
  const TempDir dir;
  WriteFile(dir.path() / "mine.toml", text);
  return LoadPlan(dir.path() / "mine.toml");
}

TEST(Plan, ReadsFormat1AndSkipsWhatIsImpossible) {
  const Plan plan = LoadPlan(FIXTURES "/plan-format-1.toml");
  std::vector<std::string> names;
  names.reserve(plan.experiments.size());
  for (const Experiment& experiment : plan.experiments) {
    names.push_back(experiment.scenario.name);
  }
  EXPECT_THAT(names, ElementsAre("sparse-write", "scenario-format-1", "nfsd-read-stall+v4",
                                 "sparse-write@linux", "scenario-format-1@linux",
                                 "nfsd-read-stall+v4@linux"));
  EXPECT_THAT(plan.skipped, ElementsAre(Pair("sparse-write+v4", HasSubstr("over UDP")),
                                        Pair("sparse-write+v4@linux", HasSubstr("over UDP"))));
  EXPECT_EQ(plan.experiments.back().scenario.mount.version, NfsVersion::k42);
  EXPECT_EQ(plan.kernels.back().request.source, fs::path(FIXTURES).parent_path() / "linux");
  EXPECT_EQ(plan.kernels.back().request.fix_series, FIXTURES "/mine");
  EXPECT_EQ(plan.experiments.back().rounds.least, 7);
  EXPECT_EQ(plan.budget, Seconds(5400));
  EXPECT_EQ(plan.keep, 3);
}

TEST(Plan, TheShippedOnesLoad) {
  EXPECT_THAT(LoadPlan("nightly").skipped, testing::IsEmpty());
  EXPECT_EQ(LoadPlan("smoke").experiments.size(), 3);
  for (const std::string& name : PlanNames()) {
    const Experiment first = LoadPlan(name).experiments.at(0);
    EXPECT_TRUE(first.rounds.most > 0 || first.scenario.hunt.seconds > 0)
        << name << " could be green by luck";
  }
}

TEST(Plan, AnotherSeriesTakesThePlaceOfStock) {
  const Plan plan =
      Load("scenarios = 'sparse-write'\nagainst = 'v1'\nsuites = ['memfrag']\nkconfig = 'x'");
  EXPECT_THAT(plan.Request(0).variants, ElementsAre("against", "patched"));
  EXPECT_THAT(plan.experiments.at(0).scenario.expect,
              ElementsAre(Pair("against", Outcome::kCorrupt), Pair("patched", Outcome::kClean)));
  EXPECT_EQ(plan.suites.at(0).name, "memfrag");
  EXPECT_EQ(plan.Request(0).kconfig.size(), 1);
}

TEST(Plan, TheFingerprintFollowsWhatRunsAndNotHowItIsSaved) {
  const std::string plain = "scenarios = ['hard-mount']\nvariants = ['stock']\n";
  const std::string hash = Load(plain).Fingerprint();
  EXPECT_EQ(Load("\xef\xbb\xbf# Mine\r\n\r\nkernels = 6.12\r\nvariants = 'STOCK'\r\n"
                 "scenarios = 'hard-mount'\r\nbudget = '1 H'")
                .Fingerprint(),
            hash);
  EXPECT_NE(Load(plain + "trials = 6").Fingerprint(), hash);
  const std::string setting = plain + "[[setting]]\nname = 'x'\nlink.mtu = ";
  EXPECT_NE(Load(setting + "9000").Fingerprint(), Load(setting + "9001").Fingerprint());
}

TEST(Plan, BuildsAndFetchesWhatItsScenariosLoad) {
  const std::string head = "scenarios = 'nfsd-read-stall'\n[[setting]]\nname = 'x'\n";
  EXPECT_FALSE(Load(head).Request(0).all_modules);
  for (const char* key : {"mount.version = 4.2", "export.fs = 'ext4'", "mount.proto = 'rdma'"}) {
    EXPECT_TRUE(Load(head + key).Request(0).all_modules) << key;
  }
  EXPECT_TRUE(Load("scenarios = 'link-flap'").Request(0).all_modules);
  EXPECT_THAT(Load("scenarios = 'fio-verify'").Machines(0).extra_roots,
              ElementsAre(RootExtras{"fio"}));
}

TEST(Plan, RefusalsNameTheCause) {
  const std::string head = "scenarios = ['sparse-write']\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "the plan is empty"},
      {"trials = 3", "no scenario"},
      {"scenarios = ['sprase-write']", "did you mean 'sparse-write'"},
      {"scenarios = ['hard-mount', 'hard-mount']", "two combinations"},
      {head + "trails = 3", "mine.toml:2: unknown key 'trails'; did you mean 'trials'"},
      {head + "trials = [1, 2]", "one string, number or boolean"},
      {head + "budget = 'soon'", "not a time"},
      {head + "budget = '-1h'", "not a time"},
      {head + "variants = ['pached']", "did you mean 'patched'"},
      {head + "[[setting]]\nlink.ip = 6", "needs a name"},
      {head + "[[setting]]\nname = '../x'", "needs a name"},
      {head + "[[setting]]\nname = 'x'\nlink.mut = 6", "mine.toml:4: unknown key 'link.mut'"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { Load(row.first); }, Fails(ExitCode::kBadInput, row.second));
  }
}

}  // namespace
}  // namespace fraglab

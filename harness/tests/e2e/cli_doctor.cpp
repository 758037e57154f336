#include <nlohmann/json.hpp>

#include <thread>

#include "tests/e2e/fraglab.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class Doctor : public FraglabTest {
 protected:
  Doctor() {
    Given("node/sys/class/net/ib0/type", "32\n");
    Given("node/sys/class/net/ib0/mtu", "65520\n");
    Given("node/sys/class/infiniband/mlx4_0/ports/1/state", "2: INIT\n");
    Given("node/etc/fstab", "s:/x /a;b nfs soft,udp 0 0\n");
  }

  static constexpr const char* kLog =
      "dd: page allocation failure: order:5, mode:0x20\n ip_append_data+0x1/0x2\n";
};

TEST_F(Doctor, ReadsALogFromStdinOrACompressedFile) {
  const Output piped = Fraglab({"doctor", "--json"}, kLog);
  EXPECT_EQ(piped.status, 1);
  const json failure = json::parse(piped.out)["allocation_failures"].at(0);
  EXPECT_EQ(json({failure["order"], failure["comm"], failure["path"]}), json({5, "dd", "send"}));
  Given("log.xz", Check({{"xz"}}, kLog));
  EXPECT_EQ(Fraglab({"doctor", "--json", "log.xz"}).out, piped.out);
}

TEST_F(Doctor, NamesAFileThatItDoesNotKnow) {
  Given("notes", "Buy milk and some bread\n");
  const Output alone = Fraglab({"doctor", "notes"});
  EXPECT_EQ(alone.status, 2);
  EXPECT_THAT(alone.err, HasSubstr("notes is not recognised"));
  Given("quiet", "[    0.000000] Linux version 6.12\n");
  EXPECT_EQ(Fraglab({"doctor", "quiet"}).status, 0);
  const Output beside = Fraglab({"doctor", "quiet", "notes"});
  EXPECT_EQ(beside.status, 3);
  EXPECT_THAT(beside.out, AllOf(HasSubstr("notes is not recognised"), HasSubstr("proves nothing")));
  EXPECT_EQ(Fraglab({"doctor", "nonesuch"}).status, 2);
  fs::create_directory(dir() / "empty");
  EXPECT_EQ(Fraglab({"doctor", "--root", "empty"}).status, 2);
}

TEST_F(Doctor, ABundleGivesWhatItsHostDid) {
  const Output direct = Fraglab({"doctor", "--root", "node"});
  EXPECT_THAT(direct.out, AllOf(HasSubstr("[exposed-holes]"), HasSubstr("umount '/a;b'")));
  EXPECT_EQ(Fraglab({"doctor", "--root", "node", "--collect", "b.tar.gz"}).status, 0);
  EXPECT_EQ(Fraglab({"doctor", "--root", "node", "--collect", "b.tar.gz"}).status, 2);
  EXPECT_EQ(Fraglab({"doctor", "b.tar.gz"}).out, direct.out);
  EXPECT_EQ(Fraglab({"doctor", "--root", "b.tar.gz"}).out, direct.out);
}

TEST_F(Doctor, ExaminesThisHost) {
  const Output output = Fraglab({"doctor", "--json", "--interval", "0.1"});
  // It is 3 for a user who may not read the logs.
  EXPECT_THAT(output.status, testing::AnyOf(0, 1, 3)) << output.err;
  EXPECT_THAT(json::parse(output.out)["unchecked"].dump(), testing::Not(HasSubstr("/proc/mounts")));
}

TEST_F(Doctor, WaitsForALinkOrSaysWhyItNeverCame) {
  const Output late = Fraglab({"doctor", "--root", "node", "--wait", "ib0", "--timeout", "0.2"});
  EXPECT_EQ(late.status, 1);
  EXPECT_THAT(late.out, HasSubstr("port in Init: no subnet manager"));
  const std::jthread manager([&] {
    std::this_thread::sleep_for(Seconds(0.3));
    Given("node/sys/class/net/ib0/carrier", "1\n");
  });
  EXPECT_EQ(Fraglab({"doctor", "--root", "node", "--wait", "ib0"}).status, 0);
}

TEST_F(Doctor, WritesAScenarioThatRunAccepts) {
  EXPECT_EQ(Fraglab({"doctor", "--root", "node", "--scenario", "mine.toml"}).status, 1);
  EXPECT_THAT(ReadFile(dir() / "mine.toml"),
              AllOf(HasSubstr("proto = \"udp\""), HasSubstr("stock = \"corrupt\"")));
  // Scenarios are checked before variants.
  EXPECT_THAT(Fraglab({"run", "mine.toml", "--variant", "pached"}).err,
              HasSubstr("unknown variant"));
}

}  // namespace
}  // namespace fraglab

// `doctor` reads all that it is given, gives nothing away, and its commands do what they say.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/fraglab.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class DoctorInput : public FraglabTest {
 protected:
  static std::string Repeated(const std::string& line, size_t bytes) {
    std::string text;
    while (text.size() < bytes) {
      text += line;
    }
    return text;
  }

  std::string CommandOf(const std::string& id, const std::string& table) const {
    const json diagnosis = json::parse(Fraglab({"doctor", "--json", "-"}, table).out);
    for (const json& finding : diagnosis["findings"]) {
      if (finding["id"] == id) {
        return finding["command"];
      }
    }
    return "false";
  }

  // What the finding's `sed` makes of the table.
  std::string Edited(const std::string& id, const std::string& table) const {
    const std::string command = CommandOf(id, table);
    Sh(command.substr(0, command.rfind(" /etc/")) + " " + Given("table", table));
    return ReadFile(dir() / "table");
  }

  const std::string send_ =
      "[ 9.0] dd: page allocation failure: order:5, mode:0x20\n[ 9.0]  ip_append_data+0x1/0x2\n";
  const std::string other_ =
      "[ 1.0] X: page allocation failure: order:4, mode:0x20\n[ 1.0]  drm_alloc+0x1/0x2\n";
  const std::string cron_ = "Aug 24 10:00:01 n1 CRON[7]: (root) CMD (backup --key hunter2)\n";
  const std::string found_ = "[allocation-failure-send]";
};

TEST_F(DoctorInput, ABundleHoldsOnlyWhatACheckReads) {
  const std::string cifs = "//w/s /s cifs username=me,password=hunter2 0 0\n";
  Given("node/etc/fstab", "# hunter2\n" + cifs + "s:/x /x nfs soft 0 0 # hunter2\n");
  Given("node/proc/mounts", cifs);
  Given("node/var/log/syslog", cron_ + send_ + cron_);
  Given("outside", "/hunter2 *(rw,async)\n");
  fs::create_symlink(dir() / "outside", dir() / "node/etc/exports");
  Said({"doctor", "--root", "node", "--collect", "b.tgz"}, 3);
  EXPECT_THAT(Sh("tar -xOf b.tgz"), AllOf(HasSubstr("ip_append_data"), Not(HasSubstr("hunter2"))));
  EXPECT_EQ(Sh("stat -c %a b.tgz"), "600\n");
  const std::string direct = Fraglab({"doctor", "node"}).out;
  EXPECT_THAT(direct, HasSubstr("etc/exports was not read"));
  EXPECT_EQ(Fraglab({"doctor", "b.tgz"}).out, direct);
}

TEST_F(DoctorInput, AProgramsLineIsNoEvidenceForABundle) {
  const std::string at = "Aug 24 10:00:01 n1 ";
  Given("node/var/log/syslog",
        send_ + at + R"(app[7]: {"key":"hunter2","at":"10:00+00:00"})" + "\n" + at +
            "CRON[1]: CMD (dump -phunter2 || logger nfs: server not responding)\n" + at +
            "app[2]: send to db://me:hunter2@db failed: No buffer space available\n" + at +
            "svc_pay[4]: key hunter2\n" + at + "ipykernel: hunter2: Stale file handle\n" + at +
            "mount[3]: mount.nfs: Connection timed out\nexport KEY hunter2\n");
  Said({"doctor", "--root", "node", "--collect", "b.tgz"}, 0);
  EXPECT_THAT(Sh("tar -xOf b.tgz"),
              AllOf(HasSubstr("timed out"), HasSubstr("No buffer"), Not(HasSubstr("hunter2"))));
}

TEST_F(DoctorInput, NoFileHidesAnothersFinding) {
  Given("a", "s:/x /data nfs hard,proto=rdma,addr=192.0.2.1 0 0\n/srv c(ro,async)\n");
  Given("b", "s:/x /data nfs soft,udp 0 0\n/srv c(rw,async)\n");
  Given("c", "s:/x /data nfs hard 0 0\n");
  EXPECT_THAT(Said({"doctor", "a", "b"}, 1),
              AllOf(HasSubstr("[soft-mount]"), HasSubstr("[async-export]")));
  EXPECT_THAT(Said({"doctor", "b", "./c"}, 1), HasSubstr("[soft-mount]"));
}

TEST_F(DoctorInput, AnAbsoluteLinkLeadsIntoTheRoot) {
  Given("node/data/log/syslog", send_);
  Sh("mkdir node/var; ln -s /data/log node/var/log");
  EXPECT_THAT(Said({"doctor", "--root", "node"}, 1), HasSubstr(found_));
}

TEST_F(DoctorInput, EditsChangeOnlyTheirOption) {
  EXPECT_EQ(Edited("async-export",
                   "/srv/async-io async-node1(rw,async) \\\n b(async,rw) # (async)\n"
                   "/srv/async-io2 *(rw,async)\n"),
            "/srv/async-io async-node1(rw,sync) \\\n b(sync,rw) # (async)\n"
            "/srv/async-io2 *(rw,async)\n");
  EXPECT_EQ(Edited("async-export", "\"/my data\" -async,rw a\n"), "\"/my data\" -sync,rw a\n");
  const std::string fuse = "s:/y /y fuse.sshfs rw,intr 0 0\n";
  for (const auto& [from, to] : std::map<std::string, std::string>{
           {"intr", "defaults"}, {"intr,rw", "rw"}, {"rw,nointr,bg", "rw,bg"}}) {
    EXPECT_EQ(Edited("intr-ignored", fmt::format("s:/a,intr /x nfs {} 0 0\n{}", from, fuse)),
              fmt::format("s:/a,intr /x nfs {} 0 0\n{}", to, fuse));
  }
}

TEST_F(DoctorInput, MountingAgainKeepsEveryOtherOption) {
  EXPECT_EQ(CommandOf("small-transfer-size", "s:/x /x nfs4 xprtsec=mtls,wsize=16384 0 0"),
            "umount /x && mount -t nfs4 -o xprtsec=mtls s:/x /x");
  EXPECT_EQ(CommandOf("soft-mount", "s:/x /é\\040\\040d nfs soft,proto=rdma,port=20049,noac 0 0"),
            "umount '/é  d' && mount -t nfs -o hard,proto=rdma,port=20049,noac s:/x '/é  d'");
  EXPECT_EQ(CommandOf("udp-mount", "[fd00::1]:/x /x nfs ro,proto=udp6 0 0"),
            "umount /x && mount -t nfs -o ro,proto=tcp6 '[fd00::1]:/x' /x");
  for (const char* id : {"soft-mount", "udp-mount"}) {
    EXPECT_EQ(CommandOf(id, "s:/x /x nfs soft,proto=udp,timeo=11,noac 0 0"),
              "umount /x && mount -t nfs -o hard,proto=tcp,timeo=600,noac s:/x /x");
  }
}

TEST_F(DoctorInput, NoLogCrowdsOutAnother) {
  Given("node/var/log/dmesg", send_ + other_);
  Given("node/var/log/syslog", other_ + other_ + other_);
  const json diagnosis = json::parse(Fraglab({"doctor", "--json", "node"}).out);
  EXPECT_EQ(diagnosis["findings"][0]["id"], "allocation-failure-send");
  EXPECT_EQ(diagnosis["allocation_failure_count"], 4);
  Given("quiet/var/log/syslog", other_ + other_);
  Given("sent", send_);
  Sh("tar -C quiet -cf quiet.tar var");
  EXPECT_EQ(Said({"doctor", "sent", "quiet.tar"}, 1), Said({"doctor", "quiet.tar", "sent"}, 1));
}

TEST_F(DoctorInput, AllOfEveryLogIsRead) {
  Given("long/var/log/syslog", send_ + Repeated(cron_, 9 << 20));
  Given("rotated/var/log/syslog", cron_);
  Given("rotated/var/log/syslog.2.gz", Check({{"gzip"}}, send_));
  Given("dated/var/log/messages-20260101", send_);
  Given("cr", Check({{"tr", "\n", "\r"}}, "[ 0.1] Linux version 6.12\n" + other_ + send_));
  Given("nuls", cron_ + std::string(300 << 10, '\0') + send_);
  for (const char* input : {"long", "rotated", "dated", "cr", "nuls"}) {
    EXPECT_THAT(Said({"doctor", input}, 1), HasSubstr(found_));
  }
  Sh("cd rotated/var/log; seq 99999 | gzip | head -c 9999 >syslog.2.gz; mkdir kern.log");
  EXPECT_THAT(Said({"doctor", "rotated"}, 3),
              AllOf(HasSubstr("syslog.2.gz was not read"), HasSubstr("kern.log was not read")));
}

TEST_F(DoctorInput, AllOfEveryTableIsRead) {
  const std::string soft = "s:/x /last nfs soft 0 0\n";
  Given("late", Repeated(cron_, 2 << 20) + soft);
  std::string mounts;
  for (int i = 0; i < 5000; ++i) {
    mounts += fmt::format("s:/x /{} nfs hard 0 0\n", i);
  }
  Given("many", mounts + soft);
  for (const char* input : {"late", "many"}) {
    EXPECT_THAT(Said({"doctor", input}, 1), HasSubstr("/last is a soft mount"));
  }
}

TEST_F(DoctorInput, ALargeBundleTakesLittleMemory) {
  Given("node/proc/mounts",
        Repeated("a b c d e f g h i j k l m n o p q r s t u v w x\n", 20 << 20));
  Given("node/var/log/dmesg", send_);
  EXPECT_THAT(
      Sh(R"(tar -C node -cf b.tar proc var; ulimit -v 300000; "$0" doctor b.tar 2>&1 || :)"),
      HasSubstr(found_));
}

TEST_F(DoctorInput, APipeIsWaitedForAndMustNotBeEmpty) {
  Given("log", send_);
  EXPECT_THAT(Sh(R"({ sleep 2.5; cat log; } | "$0" doctor || :)"), HasSubstr(found_));
  EXPECT_EQ(Sh(R"(: | "$0" doctor || echo $?)"), "2\n");
}

TEST_F(DoctorInput, HostsAreKeptApart) {
  for (const auto& [name, mtu] : {std::pair{"a", 65520}, {"b", 2044}}) {
    Given(fmt::format("{}/sys/class/net/ib0/mtu", name), std::to_string(mtu));
    Given(fmt::format("{}/etc/fstab", name), "s:/x /x nfs hard 0 0\n");
    Given(fmt::format("{}.link", name), fmt::format("4: ib0: <UP> mtu {} qdisc mq\n", mtu));
  }
  EXPECT_THAT(Said({"doctor", "a", "b"}, 1),
              AllOf(HasSubstr("[exposed-stall]"), HasSubstr("== a\n"), HasSubstr("== b\n")));
  EXPECT_EQ(Said({"doctor", "b", "a"}, 1), Said({"doctor", "a", "b"}, 1));
  EXPECT_THAT(Said({"doctor", "a/etc/fstab", "a.link", "b.link"}, 1),
              AllOf(HasSubstr("[exposed-stall]"), HasSubstr("contradicts")));
  const json exposures = json::parse(Fraglab({"doctor", "--json", "b", "a"}).out)["exposures"];
  EXPECT_EQ(exposures.at(0).value("host", ""), "a");
}

}  // namespace
}  // namespace fraglab

// `write`, `verify` and `scan`, on files that the usual tools have made and spoiled.

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "tests/e2e/fraglab.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Files : public FraglabTest {
 protected:
  json Found(std::vector<std::string> arguments, int status) const {
    arguments.emplace_back("--json");
    const Output output = Fraglab(arguments);
    EXPECT_EQ(output.status, status) << output.out << output.err;
    return json::parse(output.out).at("files");
  }

  void Write() const { Said({"write", "f", "--size", "1M", "--seed", "7", "--journal", "j"}, 0); }
};

json Range(uint64_t offset, uint64_t length, const char* kind, const char* fate = "unknown") {
  return json::array({{{"offset", offset}, {"length", length}, {"kind", kind}, {"fate", fate}}});
}

TEST_F(Files, APageSaysWhereItIsFromAndWhatToDoNext) {
  Fraglab({"write", "f", "--size", "64K"});
  Sh("dd if=/dev/zero of=f bs=4096 seek=1 count=1 conv=notrunc status=none");
  for (const std::string command : {"scan", "verify"}) {
    Said({command, "./f", "--html", "page.html"}, 1);
    EXPECT_THAT(ReadFile(dir() / "page.html"),
                AllOf(HasSubstr("on <b>" + Sh("printf %s \"$(uname -n)\"") + "</b>, 20"),
                      HasSubstr("fraglab " + command + " ./f</span> <span>--html page.html"),
                      HasSubstr((fs::canonical(dir()) / "f").string() + "<"),
                      HasSubstr("<dt>zeros</dt><dd>stored, but"), Not(HasSubstr("<dt>hole")),
                      HasSubstr("Run <code>fraglab doctor")));
  }
}

TEST_F(Files, VerifyNeedsNeitherTheFirstBlockNorTheJournal) {
  Write();
  EXPECT_THAT(Said({"verify", "f"}, 0), HasSubstr("f: no damage in 1.0 MiB"));
  Said({"write", "other", "--size", "1M", "--seed", "8"}, 0);
  Sh("dd if=other of=f bs=8k count=1 conv=notrunc");
  EXPECT_EQ(Found({"verify", "f"}, 1)[0]["damage"], Range(0, 8192, "foreign"));
  EXPECT_EQ(Found({"verify", "f", "--journal", "j"}, 1)[0]["damage"],
            Range(0, 8192, "foreign", "silent"));
}

TEST_F(Files, VerifySaysWhenTheWholeFileIsGone) {
  Write();
  Sh("head -c 1M /dev/zero >f");
  EXPECT_EQ(Found({"verify", "f"}, 1)[0]["damage"], Range(0, 1 << 20, "zeros"));
  Sh(": >f");
  EXPECT_THAT(Said({"verify", "f"}, 1), HasSubstr("no data is left"));
  Sh("echo text >f");
  EXPECT_THAT(Said({"verify", "f"}, 2), HasSubstr("fraglab scan"));
  Sh("rm f");
  EXPECT_THAT(Said({"verify", "f"}, 2), HasSubstr("does not exist"));
  EXPECT_EQ(Found({"verify", "f", "--seed", "7", "--size", "1M"}, 1)[0]["damage"],
            Range(0, 1 << 20, "missing"));
}

TEST_F(Files, AWriteThatFailsIsAFindingAndItsLossIsReported) {
  Command write = Invocation({"write", "f", "--size", "1M", "--journal", "j"});
  write.argv.insert(write.argv.begin(), {"bash", "-c", R"(ulimit -f 512; exec "$@")", "bash"});
  const Output output = Capture(write);
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.out, HasSubstr("EFBIG x8"));
  EXPECT_EQ(Found({"verify", "f", "--journal", "j"}, 1)[0]["damage"],
            Range(1 << 19, 1 << 19, "missing", "reported"));
}

TEST_F(Files, NothingOfTheUsersIsOverwritten) {
  Given("notes", "mine");
  Write();
  Write();
  EXPECT_THAT(Said({"write", "notes"}, 2), HasSubstr("--force"));
  EXPECT_THAT(Said({"write", "f", "--journal", "notes"}, 2), HasSubstr("--force"));
  EXPECT_THAT(Said({"write", "f", "--journal", "./f"}, 2), HasSubstr("the file itself"));
  EXPECT_THAT(Said({"write", "f", "--io", "direct", "--chunk", "1000"}, 2), HasSubstr("4096"));
  EXPECT_THAT(Said({"write", "f", "--size", "1X"}, 2), HasSubstr("--size"));
  EXPECT_THAT(Said({"scan", "--html", "notes", "f"}, 2), HasSubstr("will not replace"));
  EXPECT_EQ(ReadFile(dir() / "notes"), "mine");
  Said({"verify", "f", "--journal", "j"}, 0);
  Said({"write", "notes", "--size", "1K", "--force"}, 0);
}

TEST_F(Files, WhatIsStoredIsReadAndTheCacheStays) {
  if (struct statfs info = {}; ::statfs(dir().c_str(), &info) == 0 && info.f_type == TMPFS_MAGIC) {
    GTEST_SKIP() << "TMPDIR is on tmpfs, where nothing lies under the page cache";
  }
  const auto sectors_read = [](const std::function<void()>& run) {
    rusage before = {};
    rusage after = {};
    ::getrusage(RUSAGE_CHILDREN, &before);
    run();
    ::getrusage(RUSAGE_CHILDREN, &after);
    return after.ru_inblock - before.ru_inblock;
  };
  for (const char* command : {"verify", "scan"}) {
    Said({"write", "f", "--size", "8M", "--no-fsync"}, 0);
    EXPECT_GE(sectors_read([&] { Said({command, "f"}, 0); }), 16384) << command;
    EXPECT_LT(sectors_read([&] { Sh("cat f >/dev/null"); }), 8192) << command;
  }
}

TEST_F(Files, AJournalThatIsCutShortHidesNothing) {
  Write();
  Sh("head -n 7 j >cut; dd if=/dev/zero of=f bs=64k seek=8 count=2 conv=notrunc");
  EXPECT_EQ(Found({"verify", "f", "--journal", "cut"}, 1)[0]["damage"],
            Range(8 << 16, 2 << 16, "zeros"));
}

TEST_F(Files, ScanFindsLossesWithNoOption) {
  Sh(R"(zero() { dd if=/dev/zero of=$1 bs=$3 count=1 seek=$2 oflag=seek_bytes conv=notrunc; }
    "$0" write ours --size 4M --seed 1; tr FRAGL 12345 <ours >dense; zero ours 1M 3M
    seq 99999 >log; cp log one; cp log tail; zero log 12345 3000; zero one 777 1; truncate -s +9 tail
    cp dense unaligned; zero unaligned 100001 64000
    head -c 1M dense >long; truncate -s +257M long; head -c 1M dense >>long
    { echo 07070,Paris; seq 99999; } >csv; zero csv 12345 5000
    cp dense zfs; zero zfs 1120K 512K; fallocate -p -o 1152K -l 384K zfs)");
  const std::map<std::string, std::pair<uint64_t, uint64_t>> losses = {
      {"ours", {1 << 20, 3 << 20}},   {"log", {12345, 3000}},           {"one", {777, 1}},
      {"tail", {588888, 9}},          {"unaligned", {100'001, 64'000}}, {"csv", {12345, 5000}},
      {"long", {1 << 20, 257 << 20}}, {"zfs", {1120 << 10, 512 << 10}}};
  for (const auto& [name, loss] : losses) {
    const json ranges = Found({"scan", name}, 1)[0]["damage"];
    EXPECT_TRUE(ranges.size() == 1 && ranges[0]["offset"] == loss.first &&
                ranges[0]["length"] == loss.second)
        << name << ranges;
  }
}

TEST_F(Files, ScanKnowsWhereNulsBelong) {
  Sh(R"(mkdir t; seq 9999 | tr '\n' '\0' >t/list; seq 9999 | iconv -t UTF-16LE >t/wide
    "$0" write t/holes --size 4M --holes --chunk 1000)");
  Said({"scan", "t"}, 0);
}

TEST_F(Files, AScanOfNothingIsNotGreen) {
  Sh("mkdir empty live; echo x >live/a");
  EXPECT_THAT(Said({"scan", "empty"}, 3), HasSubstr("nothing was read"));
  EXPECT_THAT(Said({"scan", "live", "empty"}, 3), HasSubstr("nothing was read"));
  EXPECT_THAT(Said({"scan", "live", "--against", "empty"}, 3), HasSubstr("nothing was compared"));
  Said({"scan", "live", "--against", "./live"}, 2);
}

TEST_F(Files, ScanListsOrdinaryZerosButGoesByTheSuspects) {
  Sh("mkdir t; seq 99999 >log; head -c 64K /dev/zero >z; tar -cf t/a.tar log z log; cp /bin/sh t;"
     "truncate -s 1G t/sparse; cp log t");
  const json files = Found({"scan", "t"}, 0);
  EXPECT_THAT(files[0]["damage"].at(0)["reason"], HasSubstr("tar"));
  EXPECT_THAT(Said({"scan", "t"}, 0), Not(HasSubstr("a.tar")));
  Sh("cp -a t good; dd if=/dev/zero of=t/log bs=32k seek=2 count=1 conv=notrunc");
  EXPECT_THAT(
      Said({"scan", "t"}, 1),
      AllOf(HasSubstr("t/log: 32.0 KiB"), HasSubstr("cut out of text"), HasSubstr("1 of 4 files")));
  Sh("rm t/sh");
  EXPECT_THAT(Said({"scan", "t", "--against", "good"}, 1),
              AllOf(HasSubstr("the copy has data"), HasSubstr("only the copy exists"),
                    HasSubstr("2 of 4")));
}

TEST_F(Files, ScanIsSafeAmongOddFiles) {
  Write();
  Sh("mkdir t; mkfifo t/fifo; ln -s . t/loop; ln -s /dev/zero t/device; ln -s gone t/dangling;"
     "dd if=/dev/zero of=f bs=4k seek=2 count=1 conv=notrunc");
  fs::rename(dir() / "f", dir() / "t/\x1b[2J\n\"\xff");
  EXPECT_EQ(Found({"scan", "t"}, 1).size(), 1);
  EXPECT_THAT(Said({"scan", "t"}, 1), HasSubstr(R"(t/\x1b[2J\x0a"\xff: 4.0 KiB)"));
  EXPECT_THAT(Said({"scan", "t/fifo"}, 2), HasSubstr("neither"));
  const json files = Found({"scan", "absent", "t"}, 1);
  EXPECT_THAT(files[0]["error"], HasSubstr("No such file"));
  EXPECT_EQ(files[1]["suspect"], true);
}

// Even root cannot reach a file whose path is too long.
TEST_F(Files, ScanGoesOnPastWhatItCannotReadAndIsThenNotGreen) {
  Sh("mkdir t; echo x >t/z; n=$(printf %0250d 0); for i in $(seq 17); do mkdir u; [ ! -e $n ] || "
     "mv $n u; mv u $n; done; mv $n t");
  const json files = Found({"scan", "t"}, 3);
  EXPECT_THAT(files.at(0)["error"], HasSubstr("too long"));
  EXPECT_EQ(files.at(1)["path"], "t/z");
  Sh("rm -r t");
}

// A full pipe stands in for the mount: no signal that is caught ends a write to it.
class HungFiles : public Files {
 protected:
  void SetUp() override {
    Write();
    Sh("mkfifo pipe");
    reader_ = Open(dir() / "pipe", O_RDONLY | O_NONBLOCK);
    writer_ = Open(dir() / "pipe", O_WRONLY);
    WriteAll(writer_.get(), std::string(::fcntl(writer_.get(), F_GETPIPE_SZ), 'x'), "the pipe");
  }

  Command Hanging(const std::vector<std::string>& arguments) const {
    Command command = Invocation(arguments);
    command.stdout_fd = command.stderr_fd = writer_.get();
    return command;
  }

  // Waits until the process or its child is stuck, and says which.
  pid_t Stuck(const Process& process) const {
    for (const Stopwatch waited; waited.Elapsed() < Seconds(20);) {
      const std::string child =
          Sh(fmt::format("cd /proc; grep -ls '^PPid:.{}$' [0-9]*/status || true", process.pid()));
      const pid_t pid = child.empty() ? process.pid() : std::stoi(child);
      if (ReadFile(fmt::format("/proc/{}/syscall", pid))
              .starts_with(fmt::format("{} 0x1 ", SYS_write))) {
        return pid;
      }
      std::this_thread::sleep_for(Seconds(0.01));
    }
    throw HarnessError("it never wrote to its standard output");
  }

  Fd reader_;
  Fd writer_;
};

TEST_F(HungFiles, AnInterruptDoesNotWaitForWhatCannotBeKilled) {
  const std::map<std::string, int> signals = {
      {"write", SIGINT}, {"verify", SIGTERM}, {"scan", SIGHUP}};
  for (const auto& [name, signal] : signals) {
    Process process(Hanging({name, "f"}));
    const pid_t stuck = Stuck(process);
    // Its parent cannot reap a traced process before the tracer has, even after SIGKILL.
    ASSERT_EQ(::ptrace(PTRACE_SEIZE, stuck, nullptr, nullptr), 0);
    ::kill(process.pid(), signal);
    ASSERT_EQ(process.WaitFor(Seconds(5)), 130) << name;
    int status = 0;
    while (::waitpid(stuck, &status, 0) == stuck && WIFSTOPPED(status)) {
    }
    EXPECT_EQ(WTERMSIG(status), SIGKILL) << name;
  }
}

TEST_F(HungFiles, NothingOutlivesAKilledCommand) {
  Process process(Hanging({"verify", "f"}));
  const Fd stuck(static_cast<int>(::syscall(SYS_pidfd_open, Stuck(process), 0)));
  ::kill(process.pid(), SIGKILL);
  pollfd ended = {.fd = stuck.get(), .events = POLLIN};
  EXPECT_EQ(::poll(&ended, 1, 5000), 1);
}

TEST_F(HungFiles, AReaderThatLeavesEndsTheCommandBySigpipe) {
  Process process(Hanging({"verify", "f"}));
  Stuck(process);
  reader_ = Fd();
  EXPECT_TRUE(process.EndsBySignal());
  EXPECT_EQ(process.Wait(), 128 + SIGPIPE);
}

}  // namespace
}  // namespace fraglab

#include "image/guest_root.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "tests/util/errors.h"
#include "util/text.h"

namespace fraglab {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

std::string Bytes(const Cpio& root) {
  const TempDir dir;
  root.Write(dir.path() / "cpio");
  return ReadFile(dir.path() / "cpio");
}

// "MODE PATH" for each entry in order, then a link's target, a device or a short content.
std::vector<std::string> Listing(const std::string& bytes) {
  archive* reader = archive_read_new();
  archive_read_support_format_cpio(reader);
  archive_read_open_memory(reader, bytes.data(), bytes.size());
  std::vector<std::string> lines;
  for (archive_entry* entry = nullptr; archive_read_next_header(reader, &entry) == ARCHIVE_OK;) {
    std::string detail;
    if (archive_entry_filetype(entry) == AE_IFLNK) {
      detail = archive_entry_symlink(entry);
    } else if (archive_entry_filetype(entry) == AE_IFCHR) {
      detail = fmt::format("{}:{}", archive_entry_rdevmajor(entry), archive_entry_rdevminor(entry));
    } else if (archive_entry_size(entry) < 100) {
      detail.resize(archive_entry_size(entry));
      archive_read_data(reader, detail.data(), detail.size());
    }
    lines.push_back(fmt::format("{:o} {}{}{}", archive_entry_mode(entry),
                                archive_entry_pathname(entry), detail.empty() ? "" : " ", detail));
  }
  archive_read_free(reader);
  return lines;
}

TEST(Cpio, ParentsComeFirstWhateverTheOrderOfAdding) {
  Cpio one;
  one.AddFile("/a/b/c", "text");
  one.AddLink("/a-link", "a");
  Cpio other;
  other.AddFile("/a-link", "replaced");
  other.AddLink("/a-link", "a");
  other.AddFile("/a/b/c", "text");
  EXPECT_THAT(Bytes(one), StartsWith("070701"));
  EXPECT_EQ(Bytes(one), Bytes(other));
  EXPECT_THAT(Listing(Bytes(one)),
              testing::ElementsAre("40755 a", "40755 a/b", "100644 a/b/c text", "120777 a-link a"));
}

TEST(Cpio, AFolderAndAFileCannotShareAName) {
  Cpio root;
  root.AddFile("/a/b", "");
  EXPECT_THAT([&] { root.AddFile("/a/b/c", ""); }, Fails(ExitCode::kBadInput, "/a/b is both"));
  EXPECT_THAT([&] { root.AddLink("/a", "b"); }, Fails(ExitCode::kBadInput, "/a is both"));
}

// Made-up packages: the host's loader and libc, two libraries, and a busybox that lists applets.
class GuestRoot : public testing::Test {
 protected:
  void SetUp() override {
    for (const fs::path& folder : {lib_, packages_ / "lib64", packages_ / "bin", overlay_}) {
      fs::create_directories(folder);
    }
    fs::copy_file(Trim(Check({{"gcc", "-print-file-name=libc.so.6"}})), lib_ / "libc.so.6");
    fs::copy_file(Sysroot::kLoader, lib_ / "ld.so");
    fs::create_symlink("/lib/x86_64-linux-gnu/ld.so", packages_ / "lib64/ld-linux-x86-64.so.2");
    Compile(packages_ / "bin/busybox", {}, R"(int puts(); int main() { puts("ip\nls\nrdma"); })");
    Compile(lib_ / "libinner.so", {"-shared"});
    Compile(lib_ / "libouter.so", {"-shared", "-linner"});
    Compile(init_, {});
  }

  void Compile(const fs::path& file, const std::vector<std::string>& options,
               std::string_view source = "int main() {}") const {
    Command gcc = {.argv = {"gcc", "-xc", "-", "-o", file, "-L", lib_,
                            "-Wl,--no-as-needed,-rpath-link," + lib_.string()}};
    gcc.argv.insert(gcc.argv.end(), options.begin(), options.end());
    Check(gcc, source);
  }

  std::vector<std::string> Assemble(const RootSpec& spec = {}) const {
    return Listing(Bytes(AssembleRoot(spec, Sysroot(packages_), overlay_, init_)));
  }

  const TempDir dir_;
  const fs::path packages_ = dir_.path() / "packages $LIB";
  const fs::path lib_ = packages_ / "lib/x86_64-linux-gnu";
  const fs::path overlay_ = dir_.path() / "overlay";
  const fs::path init_ = dir_.path() / "agent";
};

TEST_F(GuestRoot, HoldsWhatTheSpecNamesAndRealProgramsWin) {
  Compile(packages_ / "bin/ip", {});
  Compile(packages_ / "rdma", {});
  WriteFile(packages_ / "data", "taken");
  fs::create_symlink("../data", packages_ / "bin/alias");
  const auto root = Assemble({.programs = {"/bin/ip", "/rdma"},
                              .files = {"/bin/alias"},
                              .folders = {"/proc"},
                              .links = {{"/var/run", "/run"}},
                              .texts = {{"/etc/hosts", "text"}}});
  EXPECT_THAT(root, IsSupersetOf({"100755 bin/busybox", "120777 bin/ls busybox", "100755 bin/ip",
                                  "120777 bin/rdma /rdma", "100644 bin/alias taken", "40755 proc",
                                  "120777 var/run /run", "100644 etc/hosts text",
                                  "20600 dev/console 5:1", "100755 lib64/ld-linux-x86-64.so.2"}));
  EXPECT_THAT(root, Not(Contains(testing::HasSubstr("libinner"))));
}

TEST_F(GuestRoot, InitRunsOnTheHostsLibrariesWhichThePackagesLack) {
  Compile(init_, {"-lm", "-Wl,--dynamic-linker=/host/ld.so"});
  EXPECT_THAT(Assemble(), IsSupersetOf({EndsWith(" init"), EndsWith(" host/ld.so"),
                                        EndsWith(" host/libm.so.6"), EndsWith(" host/libc.so.6")}));
}

TEST_F(GuestRoot, OverlayTakesProgramsModulesAndLinks) {
  Compile(overlay_ / "test", {"-louter"});
  Compile(overlay_ / "module.ko", {"-c"});
  Compile(overlay_ / "static", {"-static"});
  fs::create_symlink("/nowhere", overlay_ / "build");
  EXPECT_THAT(Assemble(),
              IsSupersetOf({"100755 test", "100644 module.ko", "100755 static",
                            "120777 build /nowhere", "100755 lib/x86_64-linux-gnu/libinner.so"}));
}

TEST_F(GuestRoot, AMissingLibraryIsNamedEvenIfTheHostHasIt) {
  Compile(overlay_ / "test", {"-lm"});
  EXPECT_THAT([&] { Assemble(); }, Fails(ExitCode::kBadInput,
                                         "test needs a library that no package in "
                                         "qemu/root.toml has: libm.so.6"));
  Compile(overlay_ / "test", {"-louter"});
  fs::remove(lib_ / "libinner.so");
  EXPECT_THAT([&] { Assemble(); }, Fails(ExitCode::kBadInput, "libinner.so"));
}

TEST_F(GuestRoot, LinksNeitherReachTheHostNorLoop) {
  fs::create_symlink(init_, packages_ / "host");
  fs::create_symlink("loop", packages_ / "loop");
  for (const std::string file : {"/host", "/loop", "/absent"}) {
    EXPECT_THAT([&] { Assemble({.files = {file}}); },
                Fails(ExitCode::kBadInput, "has the file " + file));
  }
}

}  // namespace
}  // namespace fraglab

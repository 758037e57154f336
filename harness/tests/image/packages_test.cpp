#include "image/packages.h"

#include <future>

#include "tests/util/errors.h"
#include "util/process.h"

namespace fraglab {
namespace {

// apt-get is a script that copies from a folder, and notes each call.
class Packages : public testing::Test {
 protected:
  void SetUp() override {
    WriteFile(mirror_ / "apt-get", R"(#!/bin/sh -e
      mirror=$(dirname "$0")
      echo "$@" >>"$mirror/calls"
      shift
      for name; do cp "$mirror/$name.deb" .; done)");
    fs::permissions(mirror_ / "apt-get", fs::perms::owner_all);
    ::setenv("PATH", (mirror_.string() + ":" + path_).c_str(), 1);
    Publish("one");
  }

  void TearDown() override { ::setenv("PATH", path_.c_str(), 1); }

  void Publish(const std::string& name) const {
    const fs::path tree = mirror_ / name;
    fs::create_directories(tree / "DEBIAN");
    WriteFile(tree / "DEBIAN/control", "Package: " + name + "\nVersion: 1\nArchitecture: all\n");
    WriteFile(tree / name, name);
    Check({.argv = {"dpkg-deb", "--nocheck", "-Znone", "--build", tree}});
  }

  const std::string path_ = std::getenv("PATH");
  const TempDir dir_;
  const fs::path mirror_ = dir_.path();
  const fs::path cache_ = dir_.path() / "cache";
};

TEST_F(Packages, TwoRunsAtOnceShareOneDownload) {
  Publish("two");
  auto other = std::async(std::launch::async, [&] {
    return UnpackPackages({"two", "one"}, cache_);
  });
  const fs::path root = UnpackPackages({"one", "two"}, cache_);
  EXPECT_EQ(other.get(), root);
  EXPECT_EQ(ReadFile(root / "one") + ReadFile(root / "two"), "onetwo");
  EXPECT_EQ(ReadFile(mirror_ / "calls"), "download one two\n");
  EXPECT_FALSE(fs::exists(UnpackPackages({"one"}, cache_) / "two"));
}

TEST_F(Packages, AFailureLeavesNothingThatALaterRunTrusts) {
  const auto unpack = [&] { return UnpackPackages({"one", "two"}, cache_); };
  EXPECT_THAT(unpack, Fails(ExitCode::kHarnessError, "apt-get update"));
  WriteFile(mirror_ / "two.deb", "cut short");
  EXPECT_THAT(unpack, Fails(ExitCode::kHarnessError, "two.deb"));
  EXPECT_EQ(ReadFile(UnpackPackages({"one"}, cache_) / "one"), "one");
  Publish("two");
  EXPECT_EQ(ReadFile(unpack() / "two"), "two");
}

}  // namespace
}  // namespace fraglab

// Series as they come from `git format-patch` and from a list.
#include <fmt/format.h>
#include <re2/re2.h>

#include "tests/kernel/toy_kernel.h"

namespace fraglab {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string Mail(const std::string& subject, const std::string& body,
                 const std::string& headers = "") {
  return fmt::format(
      "From git@z Thu Jan  1 00:00:00 1970\nFrom: <test@localhost>\n{}Subject: {}\n\n{}\n", headers,
      subject, body);
}

std::string Diff(const std::string& from, const std::string& to) {
  return fmt::format("Why.\n---\n--- a/fix.c\n+++ b/fix.c\n@@ -1 +1 @@\n-{}\n+{}\n-- \n2.39\n",
                     from, to);
}

class Mailbox : public ToyKernel {
 protected:
  void Given(const std::string& text) {
    Put("mbox", text);
    request_.fix_series = At("mbox");
  }

  const std::string cover_ = Mail("[PATCH net v2 0/2] a fix", Diff("an", "interdiff"));
  const std::string first_ = Mail("[PATCH net v2 1/2] net: go\n halfway", Diff("unfixed", "half"));
  const std::string second_ = Mail("[PATCH 5.10/5.15 2/2] sunrpc: finish", Diff("half", "fi=78ed"),
                                   "Content-Transfer-Encoding: quoted-printable\n");
};

TEST_F(Mailbox, AThreadGivesItsPatchesInOrder) {
  std::string thread = second_ + cover_ + Mail("Re: [PATCH net v2 1/2] net: go", Diff("a", "b")) +
                       Mail("thanks", "Applied.") + first_;
  Given(thread);
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  const Kernel kernel = Build("patched");
  EXPECT_THAT(kernel.patches,
              ElementsAre("one.patch", "0001-net-go-halfway", "0002-sunrpc-finish"));

  thread.insert(0, "\xef\xbb\xbfSaved from the list\n\n");
  RE2::GlobalReplace(&thread, "\n", "\r\n");
  Given(thread);
  EXPECT_EQ(Build("patched").key, kernel.key);
}

TEST_F(Mailbox, AFolderNeedsNoList) {
  Put("out/0000-cover-letter.patch", cover_);
  Put("out/0001-a.patch", first_);
  Put("out/0002-b.patch", second_);
  Put("out/0002-b.patch~", "a backup");
  request_.fix_series = At("out");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  EXPECT_THAT(Build("patched").patches, ElementsAre("one.patch", "0001-a.patch", "0002-b.patch"));
}

TEST_F(Mailbox, APlainDiffAndAListServeToo) {
  Given("--- a/fix.c\n+++ b/fix.c\n@@ -1 +1 @@\n-unfixed\n+fixed\n");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  request_.fix_series = At("data/patches/6.12/fix/series");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
}

TEST_F(Mailbox, WhatIsAmbiguousOrIncompleteIsRefused) {
  Given(first_ + second_ + Mail("[PATCH v3 1/2] again", Diff("a", "b")));
  EXPECT_THAT(Failure(), AllOf(HasSubstr("has patch 1 twice"), HasSubstr("[PATCH v3 1/2]")));
  Given(Mail("[PATCH 1/3] a", Diff("a", "b")) + Mail("[PATCH 3/3] c", Diff("c", "d")) +
        Mail("[PATCH] fixup", Diff("d", "e")));
  EXPECT_THAT(Failure(), HasSubstr("lacks patch 2/3"));
  Given(first_ + Mail("[PATCH 2/2] cut short", "Why."));
  EXPECT_THAT(Failure(), HasSubstr("0002-cut-short does not apply"));
  Given(cover_);
  EXPECT_THAT(Failure(), HasSubstr("holds no patch"));
  Given("\x1f\x8b");
  EXPECT_THAT(Failure(), HasSubstr("gunzip"));
  Given("\n");
  EXPECT_THAT(Failure(), HasSubstr("mbox is empty"));
}

}  // namespace
}  // namespace fraglab

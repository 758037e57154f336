// Series as they come from `git format-patch` and from a list.
#include <fmt/format.h>
#include <re2/re2.h>

#include "tests/kernel/toy_kernel.h"
#include "util/process.h"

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

TEST_F(Mailbox, APatchHasTheIdThatGitGivesItsMail) {
  const std::string mail =
      Mail("[PATCH] fix", "diff --git a/fix.c b/fix.c\n" + Diff("unfixed", "fixed"));
  Given(mail);
  EXPECT_THAT(
      Build("patched").patch_ids,
      ElementsAre(testing::AllOf(testing::SizeIs(40),
                                 Check({{"git", "patch-id", "--stable"}}, mail).substr(0, 40))));
}

TEST_F(Mailbox, NoPatchIsTakenForTalk) {
  const std::string half = Mail("[PATCH] go halfway", Diff("unfixed", "half"));
  Given(half + Mail("[PATCH] ipv6: do as [RFC 8200] says", Diff("half", "fixed"),
                    "In-Reply-To: <1@localhost>\n"));
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  Given(half + Mail("[PATCH] finish", "This was cut off.\n---\n"));
  EXPECT_THROW(Build("patched"), Error);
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

TEST_F(Mailbox, DiffsAboveTheFirstMailCount) {
  Given(Diff("unfixed", "half") + Mail("[PATCH] finish", Diff("half", "fixed")));
  EXPECT_EQ(Vmlinux("patched"), kPatched);
}

TEST_F(Mailbox, TheNamesOfAFoldersFilesGiveTheOrder) {
  Put("picks/10-a.patch", Mail("[PATCH 5/7] go halfway", Diff("unfixed", "half")));
  Put("picks/20-b.patch", Mail("[PATCH v3 1/2] finish", Diff("half", "fixed")));
  request_.fix_series = At("picks");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  Put("picks/30-c.diff", Diff("fixed", "more"));
  EXPECT_THAT(Failure(), HasSubstr("both *.diff and *.patch"));
}

TEST_F(Mailbox, ACoverHoldsALonePatchToItsCount) {
  Given(cover_ + first_);
  EXPECT_THAT(Failure(), HasSubstr("lacks patch 2/2"));
}

TEST_F(Mailbox, TheCommitsOfOneEntryApplyInTurn) {
  Given(Diff("unfixed", "fixed"));
  const std::string key = Build("patched").key;
  Given(
      "--- /dev/null\n+++ b/debug.c\n@@ -0,0 +1,2 @@\n+-- a\n+++ b\n"
      "--- a/debug.c\n+++ /dev/null\n@@ -1,2 +0,0 @@\n--- a\n-++ b\n" +
      Diff("unfixed", "fixed"));
  EXPECT_EQ(Build("patched").key, key);
  const auto rename = [](const std::string& from, const std::string& to) {
    return fmt::format("diff --git a/{0} b/{1}\nrename from {0}\nrename to {1}\n", from, to);
  };
  Given(Diff("unfixed", "fixed") + rename("fix.c", "moved.c") + rename("moved.c", "fix.c"));
  EXPECT_EQ(Build("patched").key, key);
}

TEST_F(Mailbox, TwoVersionsAreNotStacked) {
  Given(Mail("[PATCH] a fix", Diff("unfixed", "half")) +
        Mail("[PATCH v2] a fix", Diff("half", "fixed")));
  EXPECT_THAT(Failure(), HasSubstr("keep one version"));
  Put("out/0001-a.patch", Mail("[PATCH] a", Diff("unfixed", "half")));
  Put("out/v2-0001-b.patch", Mail("[PATCH v2] b", Diff("half", "fixed")));
  request_.fix_series = At("out");
  EXPECT_THAT(Failure(), HasSubstr("keep one version"));
}

TEST_F(Mailbox, AReplyIsKnownInAnyLanguageOrWithNoPrefix) {
  Given(first_ + Mail("AW: [PATCH net v2 1/2] net: go halfway", Diff("a", "b")) + second_ +
        Mail("回复：[PATCH 2/2] sunrpc: finish", Diff("a", "b")) +
        Mail("[PATCH 5.10/5.15 2/2] sunrpc: finish", "Thanks."));
  EXPECT_EQ(Vmlinux("patched"), kPatched);
}

TEST_F(Mailbox, AMaildirOrACompressedMailboxServes) {
  Put("box/cur/2", first_);
  Put("box/new/1", second_);
  request_.fix_series = At("box");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  Given(Check({{"gzip"}}, first_ + second_));
  EXPECT_EQ(Vmlinux("patched"), kPatched);
}

TEST_F(Mailbox, AListMayReverseCompressAndTurnOff) {
  Put("suse/series.conf", "\ta.patch.gz\n-\toff.patch\n\tb.patch -R\n");
  Put("suse/a.patch.gz", Check({{"gzip"}}, Diff("unfixed", "half")));
  Put("suse/b.patch", Diff("fixed", "half"));
  request_.fix_series = At("suse/series.conf");
  EXPECT_EQ(Vmlinux("patched"), kPatched);
  EXPECT_THAT(Build("patched").patches, ElementsAre("one.patch", "a.patch.gz", "b.patch -R"));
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
  EXPECT_THAT(Failure(), HasSubstr("lacks patch 1/2"));
  Given("\n");
  EXPECT_THAT(Failure(), HasSubstr("mbox is empty"));
}

}  // namespace
}  // namespace fraglab

#include "kernel/mailbox.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "kernel/tools.h"
#include "util/progress.h"

namespace fraglab {
namespace {

struct Mail {
  std::string subject;
  size_t number = 0;
  size_t total = 0;  // 0: it has no number
  Patch patch;
};

// Git undoes folded headers, base64 and quoted-printable.
Mail Decode(const fs::path& message) {
  const fs::path folder = message.parent_path();
  const std::string headers =
      Check(Tool({"git", "mailinfo", "-k", "-n", "log", "diff"}, folder), ReadFile(message));
  Mail mail{.patch = {.text = ReadPatchText(folder / "diff")}};
  RE2::PartialMatch(headers, "(?m)^Subject: (.*)", &mail.subject);
  RE2::PartialMatch(
      mail.subject,
      R"(^(?:\[[^\]]*\] *)*\[(?:[^\]]*[^\d.\]])?(\d{1,4})/(\d{1,4})(?:[^\d.\]][^\]]*)?\])",
      &mail.number, &mail.total);
  return mail;
}

std::string FileName(const Mail& mail, size_t place) {
  std::string words = mail.subject;
  RE2::Replace(&words, R"(^(\[[^\]]*\] *)*)", "");
  RE2::GlobalReplace(&words, R"([^\w.]+)", "-");
  return fmt::format("{:04}-{:.52}", mail.total > 0 ? mail.number : place, words);
}

std::vector<Mail> ReadMailbox(const fs::path& file) {
  std::string text = ReadPatchText(file);
  // What stands above the first mail would make one mail of them all.
  if (re2::StringPiece first;
      RE2::PartialMatch(text, R"((?m)^(From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d))", &first)) {
    text.erase(0, first.data() - text.data());
  }
  Require(text.find_first_not_of(" \t\n") != std::string::npos, file.string() + " is empty");
  const TempDir scratch;
  const int count =
      std::stoi(Check(Tool({"git", "mailsplit", "-b", "--keep-cr", "-o."}, scratch.path()), text));
  std::vector<Mail> mails;
  for (int place = 1; place <= count; ++place) {
    Mail mail = Decode(scratch.path() / fmt::format("{:04}", place));
    const bool cover = mail.total > 0 && mail.number == 0;
    const bool diff = RE2::PartialMatch(mail.patch.text, R"((?m)^(diff --git|\+\+\+) )");
    const bool reply = RE2::PartialMatch(mail.subject, R"((?i)^(\[[^\]]*\] *)*re:)");
    const bool talk = count > 1 && (reply || (mail.total == 0 && !diff));
    if (talk && diff) {
      Say(fmt::format("leaving out the diff in the reply '{}'", mail.subject));
    } else if (!cover && !talk) {
      mail.patch.path = count == 1 ? file : file / FileName(mail, place);
      mails.push_back(std::move(mail));
    }
  }
  return mails;
}

// Mail arrives in any order, and a thread may hold several versions.
void SortByNumber(std::span<Mail> mails, const fs::path& source) {
  std::ranges::stable_sort(mails, {}, &Mail::number);
  if (const auto twin = std::ranges::adjacent_find(mails, {}, &Mail::number); twin != mails.end()) {
    throw BadInput(fmt::format("{} has patch {} twice, as '{}' and '{}': keep one version",
                               source.string(), twin->number, twin[0].subject, twin[1].subject));
  }
  // One patch alone was picked on purpose.
  for (size_t i = 0; mails.size() > 1 && i < mails.back().total; ++i) {
    Require(i < mails.size() && mails[i].number == i + 1,
            fmt::format("{} lacks patch {}/{}. To use a part of a series, list it in a file "
                        "`series`",
                        source.string(), i + 1, mails.back().total));
  }
}

}  // namespace

Series ReadMailboxes(const std::vector<fs::path>& files, const fs::path& source) {
  std::vector<Mail> mails;
  for (const fs::path& file : files) {
    std::ranges::move(ReadMailbox(file), std::back_inserter(mails));
  }
  Require(!mails.empty(), source.string() + " holds no patch");
  const auto unnumbered = std::stable_partition(mails.begin(), mails.end(),
                                                [](const Mail& mail) { return mail.total > 0; });
  SortByNumber({mails.begin(), unnumbered}, source);
  Series series;
  for (Mail& mail : mails) {
    series.push_back(std::move(mail.patch));
  }
  return series;
}

}  // namespace fraglab

#include "kernel/mailbox.h"

#include <fmt/format.h>

#include "kernel/tools.h"
#include "util/regex.h"

namespace fraglab {
namespace {

void ReadSubject(Mail& mail) {
  // Every language has its own "Re:". What marks them all is their place before the patch's tag.
  static const RE2 prefix(
      R"((?i)^(?:\[[^\]]*\] *)*(?:(re) *:|([^\s:\[]+)(?:\[\d+\])? *(?::|：)[^\[]*(?:\[[^\]]*\] *)*\[[^\]]*(?:PATCH|RFC)))");
  static const RE2 numbers(
      R"(^(?:\[[^\]]*\] *)*\[(?:[^\]]*[^\d.\]])?(\d{1,4})/(\d{1,4})(?:[^\d.\]][^\]]*)?\])");
  static const RE2 version(R"((?i)^(?:\[[^\]]*\] *)*\[[^\]]*(?:\b|PATCH)v(\d{1,3})[\] ,])");
  mail.title = mail.subject;
  mail.tagged = PartialMatch(mail.subject, R"((?i)^(?:\[[^\]]*\] *)*\[[^\]]*(?:PATCH|RFC))");
  if (std::string re, other;
      PartialMatch(mail.subject, prefix, &re, &other) && !(mail.tagged && re.empty())) {
    mail.prefix = re.empty() ? other : "Re";
    RE2::Replace(&mail.title, R"(^(\[[^\]]*\] *)*[^\[]*(:|：) *\[)", "[");
  }
  PartialMatch(mail.title, numbers, &mail.number, &mail.total);
  PartialMatch(mail.title, version, &mail.version);
  RE2::Replace(&mail.title, R"(^(\[[^\]]*\] *)*)", "");
}

// Git undoes folded headers, base64 and quoted-printable.
Mail DecodeMail(const fs::path& message) {
  const fs::path folder = message.parent_path();
  const std::string text = ReadFile(message);
  const std::string headers =
      Check(Tool({"git", "mailinfo", "-k", "-n", "log", "diff"}, folder), text);
  Mail mail{.threaded = PartialMatch(text.substr(0, text.find("\n\n")),
                                     RE2("(?im)^In-Reply-To:", RE2::Latin1)),
            .patch = {.text = ReadPatchText(folder / "diff")}};
  PartialMatch(headers, RE2("(?m)^Subject: (.*)", RE2::Latin1), &mail.subject);
  ReadSubject(mail);
  return mail;
}

std::string FileName(const Mail& mail, size_t place) {
  std::string words = mail.title.empty() ? "diff" : mail.title;
  RE2::GlobalReplace(&words, R"([^\w.]+)", "-");
  return fmt::format("{:04}-{:.52}", mail.total > 0 ? mail.number : place, words);
}

}  // namespace

std::vector<Mail> ReadMailbox(const fs::path& file) {
  std::string text = ReadPatchText(file);
  text.erase(0, text.find_first_not_of(" \t\n"));
  Require(!text.empty(), file.string() + " is empty");
  // Git splits only what starts with such a line. If the file has its own, the first mail is empty.
  text.insert(0, "From fraglab Thu Jan  1 00:00:00 1970\n");
  const TempDir scratch;
  const int count =
      std::stoi(Check(Tool({"git", "mailsplit", "--keep-cr", "-o."}, scratch.path()), text));
  std::vector<Mail> mails;
  for (int place = 1; place <= count; ++place) {
    Mail mail = DecodeMail(scratch.path() / fmt::format("{:04}", place));
    if (place > 1 || count == 1 || !mail.subject.empty() || HasDiff(mail.patch.text)) {
      mail.patch.path = file / FileName(mail, mails.size() + 1);
      mails.push_back(std::move(mail));
    }
  }
  if (mails.size() == 1) {
    mails[0].patch.path = file;
  }
  return mails;
}

}  // namespace fraglab

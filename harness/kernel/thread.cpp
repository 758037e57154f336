#include "kernel/thread.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "util/progress.h"
#include "util/regex.h"

namespace fraglab {
namespace {

using Mails = std::vector<Mail>;

const std::string kListThem = "list the patches in a file `series`";

bool IsTalk(const Mail& mail, const Mails& all) {
  const bool echoes = std::ranges::any_of(all, [&](const Mail& other) {
    return &other != &mail && other.title == mail.title && other.prefix.empty() &&
           (other.IsCover() || HasDiff(other.patch.text));
  });
  if (!HasDiff(mail.patch.text)) {
    // Any other is a patch that was cut short.
    return !mail.prefix.empty() || (mail.total == 0 && !mail.tagged) || (echoes && !mail.IsCover());
  }
  // A forwarded patch has a prefix too.
  return mail.prefix == "Re" || (!mail.prefix.empty() && (echoes || mail.threaded));
}

// Also without the second copy of a patch that went to two lists.
Mails WithoutTalk(const Mails& mails) {
  Mails kept;
  std::set<std::pair<std::string, std::string>> seen;
  for (const Mail& mail : mails) {
    if (mails.size() > 1 && IsTalk(mail, mails)) {
      if (HasDiff(mail.patch.text)) {
        Say(fmt::format("leaving out the diff in the reply '{}'", mail.subject));
      }
    } else if (mail.total == 0 || seen.emplace(mail.subject, mail.patch.text).second) {
      kept.push_back(mail);
    }
  }
  return kept;
}

// As 0001-a.patch and 0001-b.patch do.
bool ShareAPlace(const Mail& one, const Mail& other) {
  const std::string place = one.patch.path.filename().native().substr(0, 5);
  return FullMatch(place, R"(\d{4}-)") && other.patch.path.filename().native().starts_with(place);
}

// With `one_thread`, a new version may have a new title.
void RequireOneVersion(const Mails& mails, bool one_thread, const fs::path& source) {
  for (auto later = mails.begin(); later != mails.end(); ++later) {
    const auto replaced = std::find_if(mails.begin(), later, [&](const Mail& earlier) {
      if (earlier.IsCover() || later->IsCover()) {
        return false;
      }
      const bool loose = earlier.total == 0 || later->total == 0;
      const bool same_title = !earlier.title.empty() && earlier.title == later->title;
      if (earlier.version == later->version) {
        return same_title && one_thread && loose &&
               (later->threaded || earlier.subject != later->subject);
      }
      return same_title || (!one_thread && ShareAPlace(earlier, *later)) ||
             (one_thread && loose && (earlier.threaded || later->threaded));
    });
    Require(replaced == later,
            fmt::format("{} has two versions, '{}' and '{}': keep one version, or {}",
                        source.string(), replaced->subject, later->subject, kListThem));
  }
}

// The numbered patches of one posting, by their numbers.
Mails WholePosting(const Mails& mails, const fs::path& source) {
  Mails numbered;
  std::ranges::copy_if(mails, std::back_inserter(numbered),
                       [](const Mail& mail) { return mail.total > 0; });
  // One patch alone, with no cover, was picked on purpose.
  if (numbered.empty() || (numbered.size() == 1 && !numbered[0].IsCover())) {
    return numbered;
  }
  std::ranges::stable_sort(numbered, {}, &Mail::number);
  const Mail first = numbered.front();
  const size_t total = std::ranges::max(numbered, {}, &Mail::total).total;
  const auto stranger =
      std::ranges::find_if(numbered, [&](const Mail& mail) { return mail.total != first.total; });
  const std::string mixed = stranger == numbered.end() ? "" : stranger->subject;
  std::erase_if(numbered, [](const Mail& mail) { return mail.IsCover(); });
  if (const auto twin = std::ranges::adjacent_find(numbered, {}, &Mail::number);
      twin != numbered.end()) {
    throw BadInput(fmt::format("{} has patch {} twice, as '{}' and '{}': keep one version, or {}",
                               source.string(), twin->number, twin[0].subject, twin[1].subject,
                               kListThem));
  }
  Require(mixed.empty(),
          fmt::format("{} mixes two postings, '{}' and '{}': keep one version, or {}",
                      source.string(), first.subject, mixed, kListThem));
  for (size_t i = 0; i < total; ++i) {
    Require(i < numbered.size() && numbered[i].number == i + 1,
            fmt::format("{} lacks patch {}/{}. To use a part of a series, {}", source.string(),
                        i + 1, total, kListThem));
  }
  return numbered;
}

// Patches with no number keep their places, as with `git am`.
Mails InOrder(Mails mails, const fs::path& source) {
  RequireOneVersion(mails, true, source);
  const Mails numbered = WholePosting(mails, source);
  std::erase_if(mails, [](const Mail& mail) { return mail.IsCover(); });
  size_t placed = 0;
  size_t highest = 0;
  for (Mail& mail : mails) {
    if (mail.total > 0) {
      highest = std::max(highest, mail.number);
      mail = numbered[placed++];
    } else {
      Require(placed == 0 || highest == numbered[placed - 1].number,
              fmt::format("{} has '{}' among patches that are out of order, so its place is "
                          "ambiguous: {}",
                          source.string(), mail.subject, kListThem));
    }
  }
  return mails;
}

Series PatchesOf(const Mails& mails, const fs::path& source) {
  Series series;
  for (const Mail& mail : mails) {
    if (!mail.IsCover()) {
      series.push_back(mail.patch);
    }
  }
  Require(!series.empty(), source.string() + " holds no patch");
  return series;
}

// As `git format-patch` would name it.
bool NamedByItsNumber(const Mail& mail) {
  size_t number = 0;
  return PartialMatch(mail.patch.path.filename().native(), R"(^(?:v\d+-)?(\d{4})-)", &number) &&
         mail.total > 0 && number == mail.number;
}

}  // namespace

Series SeriesOfThread(const std::vector<Mail>& mails, const fs::path& source) {
  return PatchesOf(InOrder(WithoutTalk(mails), source), source);
}

Series SeriesOfFiles(const std::vector<fs::path>& files, const fs::path& source) {
  Mails all;
  std::set<std::string> rerolls;
  for (const fs::path& file : files) {
    const Mails mails = ReadMailbox(file);
    std::ranges::copy(mails.size() == 1 ? mails : InOrder(WithoutTalk(mails), file),
                      std::back_inserter(all));
    if (std::string reroll;
        PartialMatch(file.filename().native(), R"(^(v\d+-)?0\d{3}-)", &reroll)) {
      rerolls.insert(reroll + "0*");
    }
  }
  Require(rerolls.size() < 2, fmt::format("{} has several versions, {}: keep one version, or {}",
                                          source.string(), fmt::join(rerolls, " and "), kListThem));
  // Saved mails may be any of a thread's. A file that is called a patch was picked on purpose.
  if (files.front().filename().native().find(".eml") != std::string::npos) {
    all = WithoutTalk(all);
  }
  RequireOneVersion(all, false, source);
  Mails numbered = all;
  std::erase_if(numbered, [](const Mail& mail) { return mail.total == 0; });
  if (std::ranges::all_of(numbered, NamedByItsNumber)) {
    WholePosting(numbered, source);
  } else if (const auto cover = std::ranges::find_if(all, &Mail::IsCover); cover != all.end()) {
    Mails posting = all;
    std::erase_if(posting, [&](const Mail& mail) { return mail.total != cover->total; });
    WholePosting(posting, source);
  }
  return PatchesOf(all, source);
}

}  // namespace fraglab

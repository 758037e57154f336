#include "report/first_look.h"

#include <fmt/format.h>

#include "report/phrases.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

struct Lead {
  CheckStatus status;
  Mention what;
  std::string why;

  // Among equals, a trial or a test comes before the verdict that follows from it.
  auto Gravity() const {
    return std::tuple(status == CheckStatus::kFailure, status,
                      !what.anchor.starts_with("scenario/"));
  }
};

std::vector<Lead> LeadsOf(const Run& run) {
  std::vector<Lead> leads;
  for (const Suite& suite : run.suites) {
    for (const TestCheck& check : ChecksOf(suite).checks) {
      if (check.status > CheckStatus::kExpectedFailure) {
        leads.push_back({check.status, MentionOf(suite, check), check.message});
      }
    }
  }
  const bool green = ExitCodeOf(run) == ExitCode::kOk;
  for (const CheckGroup& group : ChecksOf(run)) {
    for (const TestCheck& check : group.checks) {
      const bool verdict = check.anchor.starts_with("scenario/");
      if ((group.repeats || verdict || check.anchor.starts_with("finding/")) &&
          check.status != CheckStatus::kPass && (!green || check.status != CheckStatus::kSkip)) {
        leads.push_back(
            {check.status, {verdict ? group.name : check.name, check.anchor}, check.message});
      }
    }
  }
  return leads;
}

}  // namespace

Mention MentionOf(const Suite& suite, const TestCheck& check) {
  const std::string where = fmt::format("{} on {}", SuiteName(suite), suite.variant);
  return {check.name == "suite" ? "the suite " + where : fmt::format("{} ({})", check.name, where),
          check.anchor};
}

Sentence FirstLook(const Run& run) {
  const std::vector<Lead> leads = LeadsOf(run);
  if (leads.empty()) {
    return {};
  }
  const Lead& first = *std::ranges::max_element(leads, {}, &Lead::Gravity);
  return {first.what, {fmt::format(": {}{}", first.why, first.why.ends_with('.') ? "" : ".")}};
}

}  // namespace fraglab

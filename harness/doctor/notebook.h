// Where the readers of one log put what they find.
#pragma once

#include "doctor/log_facts.h"

namespace fraglab::doctor {

struct Notebook {
  // `quote` is called for the first of a kind.
  Sighting& Note(const Rule& rule, const std::string& title, const Values& values,
                 std::string_view host, uint64_t times, const auto& quote) {
    Sighting& sighting = facts.Of(rule, title);
    if (sighting.count == 0) {
      sighting.first = quote();
      sighting.values = values;
    }
    sighting.count += times;
    if (!host.empty() && !sighting.hosts.contains(host)) {
      sighting.hosts.emplace(host);
    }
    return sighting;
  }

  // Of a report that is made one line for the rules. `lines` are for the excerpt.
  void NoteReport(Reads reads, std::string_view text, std::string_view host, uint64_t times,
                  const std::string& lines, const auto& quote) {
    if (const std::optional<Match>& match = matcher.Find(reads, text);
        match && !match->rule->id.empty()) {
      Note(*match->rule, match->title, match->values, host, times, quote);
      recognised = true;
      if (excerpting) {
        facts.excerpt.Keep(match->rule->id, lines);
      }
    }
  }

  LogFacts& facts;
  bool excerpting = true;
  bool recognised = false;  // as a log
  Matcher matcher;
};

}  // namespace fraglab::doctor

#include "report/links.h"

#include "report/tables.h"
#include "util/regex.h"

namespace fraglab {

using namespace page;

Data SentenceView(const Sentence& sentence) {
  if (sentence.empty()) {
    return false;
  }
  return Object{{"mentions", Each(sentence, [](const Mention& mention) {
                   return Object{{"text", Text(mention.text)}, {"to", Text(mention.anchor)}};
                 })}};
}

Links::Links(const Run& run) {
  for (const Trial& trial : run.trials) {
    (*trials_)[trial.id] = AnchorOf(trial);
  }
}

Links Links::With(const ScenarioResult& scenario) const {
  Links links = *this;
  for (const ScenarioResult& part : scenario.cases) {
    links.cases_[part.name] = AnchorOf(scenario, part);
  }
  return links;
}

// A case may be called "5" or "data", so its name counts only as an item of a list.
const std::string* Links::Find(std::string_view text, size_t at, std::string_view word) const {
  const std::string_view before = text.substr(0, at);
  const std::string_view after = text.substr(at + word.size());
  const bool listed =
      (at == 0 || before.ends_with(": ") || before.ends_with(", ") ||
       before.ends_with("case is ")) &&
      (after.starts_with(',') || after.starts_with('.') || after.starts_with(" and "));
  const Anchors& anchors = listed && cases_.contains(word) ? cases_ : *trials_;
  const auto found = anchors.find(word);
  return word.empty() || found == anchors.end() ? nullptr : &found->second;
}

Data Links::operator()(std::string_view text) const {
  Sentence sentence;
  size_t told = 0;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find_first_of(" (),:;", at), text.size());
    std::string_view word = text.substr(at, end - at);
    word.remove_suffix(word.ends_with('.') ? 1 : 0);
    if (const std::string* anchor = Find(text, at, word)) {
      sentence.push_back({std::string(text.substr(told, at - told))});
      sentence.push_back({std::string(word), *anchor});
      told = at + word.size();
    }
  }
  if (told < text.size()) {
    sentence.push_back({std::string(text.substr(told))});
  }
  return SentenceView(sentence);
}

Data Links::operator()(const Table& table) const {
  if (table.size() < 2) {
    return false;
  }
  static const RE2 failures(R"(\d (corrupt|stalled|failed|crashed))");
  // On a phone, each cell of a wide table gets a line with its column's heading.
  const bool wide = table[0].size() > 3;
  const auto row = [&](const std::vector<std::string>& cells) {
    const auto cell = [&](const std::string& text) {
      return Object{{"column", Text(wide ? table[0].at(&text - cells.data()) : "")},
                    {"alarming", PartialMatch(text, failures)},
                    {"content", (*this)(text)}};
    };
    return Object{{"heading", (*this)(cells[0])},
                  {"meaning", Text(MeaningOfRow(cells[0]))},
                  {"cells", Each(std::span(cells).subspan(1), cell)}};
  };
  return Object{{"wide", wide},
                {"columns", Each(table[0], [](const std::string& text) { return Fact(text, ""); })},
                {"rows", Each(std::span(table).subspan(1), row)}};
}

}  // namespace fraglab

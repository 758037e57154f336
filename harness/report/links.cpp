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
    anchors_[trial.id] = AnchorOf(trial);
  }
}

Links Links::With(const ScenarioResult& scenario) const {
  Links links = *this;
  for (const ScenarioResult& part : scenario.cases) {
    links.anchors_[part.name] = AnchorOf(scenario, part);
  }
  return links;
}

Data Links::operator()(std::string_view text) const {
  Sentence sentence;
  size_t told = 0;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find_first_of(" (),:;", at), text.size());
    std::string_view word = text.substr(at, end - at);
    word.remove_suffix(word.ends_with('.') ? 1 : 0);
    if (const auto found = anchors_.find(word); !word.empty() && found != anchors_.end()) {
      sentence.push_back({std::string(text.substr(told, at - told))});
      sentence.push_back({found->first, found->second});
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

// Turns the names in a page's text into links.
#pragma once

#include <memory>

#include "report/answer.h"
#include "report/layout.h"
#include "report/page.h"

namespace fraglab {

// For sentence.html.mustache.
page::Data SentenceView(const Sentence& sentence);

class Links {
 public:
  // To the trials of a run.
  explicit Links(const Run& run);
  // To the cases of a scenario too.
  Links With(const ScenarioResult& scenario) const;

  // As SentenceView. False for an empty text.
  page::Data operator()(std::string_view text) const;
  // For table.html.mustache. False if there are only headings.
  page::Data operator()(const Table& table) const;

 private:
  using Anchors = std::map<std::string, std::string, std::less<>>;

  const std::string* Find(std::string_view text, size_t at, std::string_view word) const;

  std::shared_ptr<Anchors> trials_ = std::make_shared<Anchors>();
  Anchors cases_;
};

}  // namespace fraglab

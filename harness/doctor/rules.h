// What messages mean. Each rule is a row in doctor/rules/*.toml, whose keys are the fields of Rule.
// A line is tried only if it starts with a name in subsystems.cpp, or if a pattern has eight fixed
// letters in a row. A check of a table is a function and a row in checks_*.cpp.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace fraglab::doctor {

enum class Severity { kError, kWarning, kInfo };

// A line of a log, or the one line that doctor makes of something longer.
enum class Reads { kLine, kTrace, kAllocation, kZone, kUnknown };

// What a pattern's named groups captured.
using Values = std::map<std::string, std::string>;

struct Rule {
  struct Form {
    std::string pattern;
    std::string example;
  };

  std::string id;              // empty for a routine message
  Reads reads = Reads::kLine;  // line, trace, allocation or zone
  Severity severity = Severity::kInfo;
  std::string title;
  std::string advice;
  std::string advice_if_hard;  // used if all mounts are hard
  std::string command;
  std::string command_if_link;        // used if a link with a large MTU is known
  std::string ends;                   // a pattern that ends the trouble, for the same link and peer
  std::vector<std::string> explains;  // ids that are folded into this finding
  std::vector<std::string> same;      // two groups that must be equal
  std::vector<Form> forms;
};

struct Match {
  const Rule* rule = nullptr;
  bool ends = false;  // it is the end of what the rule is about
  Values values;
  std::string title;
  size_t begin = 0;
  size_t end = 0;
};

const std::vector<Rule>& Rules();
// Runs of `least` letters or more, without spaces. A line that a rule matches has one of them,
// unless the rule's pattern has none.
std::vector<std::string> PhrasesOfLines(size_t least);

// It remembers some answers, since a log repeats itself.
class Matcher {
 public:
  // The first rule that fits, until the next call.
  const std::optional<Match>& Find(Reads reads, std::string_view text);
  // The line with "_" for each word that its finding does not need.
  std::string Gist(std::string line);

 private:
  std::unordered_map<std::string, std::optional<Match>> known_;
  std::string key_;
  size_t bytes_ = 0;
};

// A rule's text with its {names} replaced. For a command, each is one word to a shell.
std::string Filled(const std::string& text, const Values& values, bool command = false);
// The link and the peer that a message is about.
std::string SubjectOf(const Values& values);
// "ENOBUFS" for "-105", and NFS's own too. Empty if it has none.
std::string ErrorName(std::string_view number);

}  // namespace fraglab::doctor

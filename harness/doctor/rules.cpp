#include "doctor/rules.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <re2/filtered_re2.h>
#include <re2/set.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <numeric>

#include "util/process.h"
#include "util/regex.h"

namespace fraglab::doctor {
namespace {

constexpr std::array kRuleFiles = {
#include "rules.inc"
};
constexpr std::array<std::string_view, 5> kReadsNames = {"line", "trace", "allocation", "zone",
                                                         "unknown"};
constexpr std::array<std::string_view, 3> kSeverityNames = {"error", "warning", "info"};
constexpr size_t kLongestText = 4096;
constexpr size_t kLongestGist = 512;
constexpr size_t kLongestValue = 80;
constexpr size_t kMostBytesRemembered = 1 << 20;

std::string Replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<std::string> Strings(toml::node_view<const toml::node> list) {
  std::vector<std::string> strings;
  for (size_t i = 0; list[i]; ++i) {
    strings.emplace_back(list[i].value_or(""));
  }
  return strings;
}

template <typename Enum>
Enum Named(const auto& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw std::logic_error("a rule has the unknown value " + name);
  }
  return static_cast<Enum>(found - names.begin());
}

Rule RuleOf(const toml::table& row) {
  const auto text = [&](const char* key) { return std::string(row[key].value_or("")); };
  Rule rule{text("id"),
            Named<Reads>(kReadsNames, row["reads"].value_or("line")),
            Named<Severity>(kSeverityNames, row["severity"].value_or("info")),
            text("title"),
            text("advice"),
            text("advice_if_hard"),
            text("command"),
            text("command_if_link"),
            text("ends"),
            Strings(row["explains"]),
            Strings(row["same"])};
  for (size_t i = 0; row["form"][i]; ++i) {
    const auto form = row["form"][i];
    rule.forms.push_back({form["pattern"].value_or(""), form["example"].value_or("")});
  }
  return rule;
}

struct Catalogue {
  Catalogue() {
    for (const std::string_view file : kRuleFiles) {
      const toml::table table = toml::parse(file);
      for (size_t i = 0; table["rule"][i]; ++i) {
        rules.push_back(RuleOf(*table["rule"][i].as_table()));
      }
      for (const auto& [name, into] : {std::pair{"macros", &macros}, {"errors", &errors}}) {
        if (const toml::table* words = table[name].as_table()) {
          for (const auto& [key, value] : *words) {
            (*into)[std::string(key.str())] = value.value_or("");
          }
        }
      }
    }
  }

  // Mail wraps lines, and they are joined again with no space, so `space` stands for each.
  std::string Expanded(std::string pattern, Reads reads, const std::string& space) const {
    for (std::string before; before != pattern;) {
      before = pattern;
      for (const auto& [name, macro] : macros) {
        pattern = Replaced(pattern, fmt::format("{{{}}}", name), macro);
      }
    }
    return reads == Reads::kLine ? Replaced(pattern, " ", space) : pattern;
  }

  std::vector<Rule> rules;
  Values macros;
  Values errors;
};

const Catalogue& TheCatalogue() {
  static const Catalogue catalogue;
  return catalogue;
}

// The patterns of the rules that read one thing.
class Patterns {
 public:
  explicit Patterns(Reads reads) : set_(RE2::Options(RE2::Latin1), RE2::UNANCHORED) {
    for (const bool ends : {true, false}) {
      for (const Rule& rule : Rules()) {
        for (const Rule::Form& form : ends ? std::vector<Rule::Form>{{rule.ends}} : rule.forms) {
          if (rule.reads == reads && !form.pattern.empty()) {
            Add(TheCatalogue().Expanded(form.pattern, reads, " *"), {&rule, ends});
          }
        }
      }
    }
    set_.Compile();
  }

  std::optional<Match> Find(std::string_view text) const {
    std::vector<int> found;
    set_.Match(PieceOf(text), &found);
    std::ranges::sort(found);
    for (const int index : found) {
      Match match = Captured(index, text);
      const std::vector<std::string>& same = match.rule->same;
      if (match.ends || same.empty() || match.values[same.at(0)] == match.values[same.at(1)]) {
        match.title = match.ends ? "" : Filled(match.rule->title, match.values);
        return match;
      }
    }
    return std::nullopt;
  }

 private:
  void Add(const std::string& pattern, Match blank) {
    if (set_.Add(pattern, nullptr) < 0) {
      throw std::logic_error("a rule has the bad pattern " + pattern);
    }
    patterns_.emplace_back(pattern, RE2::Latin1);
    blanks_.push_back(std::move(blank));
  }

  Match Captured(size_t index, std::string_view text) const {
    const RE2& pattern = patterns_[index];
    // Groups are slow, and a routine message has no use for them.
    const bool routine = blanks_[index].rule->id.empty() && blanks_[index].rule->same.empty();
    std::vector<re2::StringPiece> groups(routine ? 1 : pattern.NumberOfCapturingGroups() + 1);
    pattern.Match(PieceOf(text), 0, text.size(), RE2::UNANCHORED, groups.data(),
                  static_cast<int>(groups.size()));
    Match match = blanks_[index];
    match.begin = groups[0].data() - text.data();
    match.end = match.begin + groups[0].size();
    for (const auto& [name, group] : pattern.NamedCapturingGroups()) {
      match.values[name] = routine ? "" : std::string(groups[group]).substr(0, kLongestValue);
    }
    return match;
  }

  RE2::Set set_;
  std::deque<RE2> patterns_;
  std::vector<Match> blanks_;
};

// Short phrases are common, so each is left out if the pattern needs one of the others too.
void AddPhrases(const std::string& pattern, size_t least, std::vector<std::string>& phrases) {
  re2::FilteredRE2 filter(static_cast<int>(least));
  int id = 0;
  filter.Add(pattern, RE2::Latin1, &id);
  std::vector<std::string> all;
  filter.Compile(&all);
  std::vector<int> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int index) { return all[index].size(); });
  std::vector<int> left_out;
  for (const int index : order) {
    left_out.push_back(index);
    std::vector<int> passing;
    filter.AllPotentials(left_out, &passing);
    if (!passing.empty()) {
      left_out.pop_back();
      phrases.push_back(all[index]);
    }
  }
}

}  // namespace

const std::vector<Rule>& Rules() {
  return TheCatalogue().rules;
}

std::vector<std::string> PhrasesOfLines(size_t least) {
  std::vector<std::string> phrases;
  for (const Rule& rule : Rules()) {
    std::vector<Rule::Form> forms = rule.forms;
    forms.push_back({rule.ends});
    for (const Rule::Form& form : forms) {
      if (rule.reads == Reads::kLine && !form.pattern.empty()) {
        AddPhrases(TheCatalogue().Expanded(form.pattern, rule.reads, ""), least, phrases);
      }
    }
  }
  std::ranges::sort(phrases);
  phrases.erase(std::unique(phrases.begin(), phrases.end()), phrases.end());
  return phrases;
}

const std::optional<Match>& Matcher::Find(Reads reads, std::string_view text) {
  static const std::array<Patterns, kReadsNames.size()> patterns = {
      Patterns(Reads::kLine), Patterns(Reads::kTrace), Patterns(Reads::kAllocation),
      Patterns(Reads::kZone), Patterns(Reads::kUnknown)};
  text = text.substr(0, kLongestText);
  key_.assign(text).push_back(static_cast<char>(reads));
  if (const auto found = known_.find(key_); found != known_.end()) {
    return found->second;
  }
  bytes_ += key_.size() + 512;
  if (bytes_ > kMostBytesRemembered) {
    known_.clear();
    bytes_ = 0;
  }
  return known_[key_] = patterns.at(static_cast<size_t>(reads)).Find(text);
}

std::string Matcher::Gist(std::string line) {
  static const RE2 word(R"(([[:alnum:]]+))");
  const auto finding = [&](std::string_view text) {
    const Match match = Find(Reads::kLine, text).value_or(Match());
    return std::tuple(match.rule, match.ends, match.title);
  };
  if (line.size() > kLongestGist) {
    return "";
  }
  const auto whole = finding(line);
  re2::StringPiece found;
  for (size_t at = 0; word.Match(line, at, line.size(), RE2::UNANCHORED, &found, 1);) {
    const size_t start = found.data() - line.data();
    std::string without = std::string(line).replace(start, found.size(), 1, '_');
    const bool needed = finding(without) != whole;
    at = start + (needed ? found.size() : 1);
    line = needed ? line : without;
  }
  return line;
}

std::string Filled(const std::string& text, const Values& values, bool command) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& [name, value] : values) {
    const std::string error = name == "errno" ? ErrorName(value) : "";
    const std::string& shown = error.empty() ? value : error;
    arguments.push_back(fmt::arg(name.c_str(), command ? ShellWords({shown}) : shown));
  }
  return fmt::vformat(text, arguments);
}

std::string SubjectOf(const Values& values) {
  const auto value = [&](const char* name) { return values.contains(name) ? values.at(name) : ""; };
  return " " + value("link") + " " + value("peer");
}

std::string ErrorName(std::string_view number) {
  const std::string digits(number.substr(number.starts_with('-') ? 1 : 0));
  if (const auto own = TheCatalogue().errors.find(digits); own != TheCatalogue().errors.end()) {
    return own->second;
  }
  static const RE2 small(R"(([1-9]\d{0,2}))");
  int error = 0;
  const char* name = FullMatch(digits, small, &error) ? ::strerrorname_np(error) : nullptr;
  return name == nullptr ? "" : name;
}

}  // namespace fraglab::doctor

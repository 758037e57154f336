#include "scenario/field.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <charconv>

#include "util/error.h"
#include "util/text.h"

namespace fraglab {
namespace {

std::string Choose(const std::string& text, const std::vector<std::string>& choices) {
  for (const std::string& choice : choices) {
    if (::strcasecmp(text.c_str(), choice.c_str()) == 0) {
      return choice;
    }
  }
  throw BadInput(fmt::format("'{}' is not one of {}{}", text, fmt::join(choices, ", "),
                             DidYouMean(text, choices)));
}

}  // namespace

Field TextField(std::string& value) {
  return {[&value](const std::string& text) { value = text; }, [&value] { return value; }};
}

Field ChoiceField(std::string& value, const std::vector<std::string>& choices) {
  return {[&value, choices](const std::string& text) { value = Choose(text, choices); },
          [&value] { return value; }};
}

Field IndexField(const std::vector<std::string>& names, std::function<size_t()> index,
                 std::function<void(size_t)> choose) {
  return {[names, choose = std::move(choose)](const std::string& text) {
            choose(std::ranges::find(names, Choose(text, names)) - names.begin());
          },
          [names, index = std::move(index)] { return names.at(index()); }};
}

Field BoolField(bool& value) {
  return IndexField(
      {"false", "true", "no", "yes", "off", "on", "0", "1"}, [&value] { return value ? 1 : 0; },
      [&value](size_t index) { value = index % 2 == 1; });
}

Field IntField(int& value, int min, int max) {
  return {[=, &value](const std::string& text) {
            int number = 0;
            const char* end = text.data() + text.size();
            const auto [rest, error] = std::from_chars(text.data(), end, number);
            Require(error == std::errc() && rest == end && number >= min && number <= max,
                    fmt::format("'{}' is not a whole number from {} to {}", text, min, max));
            value = number;
          },
          [&value] { return fmt::to_string(value); }};
}

Field SecondsField(double& value, double min) {
  return {[=, &value](const std::string& text) {
            const double seconds = ParseSeconds(text).value_or(-1);
            Require(
                seconds >= min && seconds <= 86400,
                fmt::format(
                    "'{}' is not a number of seconds from {} to 86400, or a time such as 5s or 2m",
                    text, min));
            value = seconds;
          },
          [&value] { return fmt::to_string(value); }};
}

Field SizeField(uint64_t& value, uint64_t min, uint64_t max) {
  return {[=, &value](const std::string& text) {
            const uint64_t size = ParseSize(text);
            if (size < min || size > max) {
              throw BadInput(
                  fmt::format("'{}' is not from {} to {}", text, FormatSize(min), FormatSize(max)));
            }
            value = size;
          },
          [&value] { return fmt::to_string(value); }};
}

void SetField(const Fields& fields, const std::string& key, const std::string& text) {
  const auto field = fields.find(key);
  if (field == fields.end()) {
    std::vector<std::string> keys;
    for (const auto& entry : fields) {
      keys.push_back(entry.first);
    }
    throw BadInput(fmt::format("unknown key '{}'{}", key, DidYouMean(key, keys)));
  }
  try {
    field->second.set(text);
  } catch (const Error& error) {
    throw BadInput(key + ": " + error.what());
  }
}

}  // namespace fraglab

// Records as JSON, by the keys that their ForEachField lists.
#pragma once

#include <nlohmann/json.hpp>

#include "result/fields.h"
#include "result/names.h"

namespace fraglab {

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string>;
template <typename T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <typename T>
concept Map = requires {
  typename T::mapped_type;
};

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <typename T>
nlohmann::ordered_json Encode(const T& value) {
  nlohmann::ordered_json json =
      List<T> ? nlohmann::ordered_json::array() : nlohmann::ordered_json::object();
  if constexpr (Scalar<T>) {
    json = value;
  } else if constexpr (std::is_enum_v<T>) {
    json = Name(value);
  } else if constexpr (Optional<T>) {
    json = value ? Encode(*value) : nlohmann::ordered_json();
  } else if constexpr (List<T>) {
    for (const auto& item : value) {
      json.push_back(Encode(item));
    }
  } else if constexpr (Map<T>) {
    for (const auto& [key, item] : value) {
      json[key] = Encode(item);
    }
  } else {
    ForEachField(value, [&](const char* key, const auto& field) { json[key] = Encode(field); });
  }
  if constexpr (std::same_as<T, Suite>) {
    json["passed"] = std::ranges::count(value.cases, CaseStatus::kPass, &SuiteCase::status);
    json["failed"] = std::ranges::count(value.cases, CaseStatus::kFail, &SuiteCase::status);
    json["skipped"] = std::ranges::count(value.cases, CaseStatus::kSkip, &SuiteCase::status);
  }
  return json;
}

}  // namespace fraglab

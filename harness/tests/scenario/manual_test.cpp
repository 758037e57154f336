// Holds the manual's tables of keys to the code.
#include "tests/util/manual.h"

#include <gmock/gmock.h>

#include "kinds/tables.h"
#include "result/fields.h"
#include "scenario/keys.h"
#include "spec/kinds.h"

namespace fraglab {
namespace {

using testing::UnorderedElementsAreArray;

// Of every record within a run.
template <typename T>
void AddJsonKeys(std::set<std::string>& keys) {
  if constexpr (requires { typename T::mapped_type; }) {
    AddJsonKeys<typename T::mapped_type>(keys);
  } else if constexpr (requires { typename T::value_type; }) {
    AddJsonKeys<typename T::value_type>(keys);
  } else if constexpr (std::is_class_v<T>) {
    T record;
    ForEachField(record, [&]<typename Field>(const char* key, Field&) {
      keys.insert(key);
      if constexpr (!std::same_as<Field, std::vector<T>>) {
        AddJsonKeys<Field>(keys);
      }
    });
  }
}

TEST(Manual, HasEachScenarioKeyWithItsDefault) {
  std::set<std::string> listed;
  for (const auto& row : ManualTable("docs/scenarios.md", "key")) {
    const std::vector<std::string> keys = Quoted(row.at(0));
    const std::vector<std::string_view> usual = Words(row.at(1));
    listed.insert(keys.begin(), keys.end());
    Scenario scenario;
    for (size_t i = 0; i < usual.size(); ++i) {
      std::string value(usual[i]);
      std::erase_if(value, [](char c) { return c == '`' || c == ','; });
      Set(scenario, keys.at(i), value);
    }
    EXPECT_THAT(OwnSettings(scenario), testing::IsEmpty()) << row[0];
    for (size_t i = usual.size(); i < keys.size(); ++i) {
      EXPECT_FALSE(Settings({}).contains(keys[i])) << keys[i] << " has a default";
    }
  }
  std::set<std::string> real = {"sysctl.GUEST.NAME", "evidence.GUEST.COUNTER"};
  Scenario scenario;
  for (const auto& [name, field] : FieldsOf(scenario)) {
    std::string key = name;
    RE2::Replace(&key, R"(\.(stock|patched|against|atomic|nofs)$)", ".VARIANT");
    real.insert(key);
  }
  EXPECT_THAT(listed, UnorderedElementsAreArray(real));
}

TEST(Manual, HasEachFaultWithItsKeys) {
  std::map<std::string, std::vector<std::string>> listed;
  for (const auto& row : ManualTable("docs/scenarios.md", "action")) {
    for (const std::string& action : Quoted(row.at(0))) {
      listed[action] = Quoted(row.at(1));
    }
  }
  std::map<std::string, std::vector<std::string>> real;
  for (const FaultKind* kind : FaultKinds()) {
    std::vector<std::string>& keys = real[kind->name];
    for (const std::string& key : kind->own_keys) {
      keys.push_back(key.substr(key.find('.') + 1));
    }
  }
  EXPECT_EQ(listed, real);
}

TEST(Manual, HasEachKeyOfRunJson) {
  std::set<std::string> real = {"format", "passed", "failed", "skipped"};
  AddJsonKeys<fraglab::Run>(real);
  std::set<std::string> listed;
  for (auto row : ManualTable("docs/results.md", "object")) {
    // What stands in brackets or after a semicolon explains a key.
    RE2::GlobalReplace(&row.at(1), R"( \([^()]*(\([^()]*\))?\)|;.*)", "");
    std::ranges::move(Quoted(row[1]), std::inserter(listed, listed.end()));
  }
  EXPECT_THAT(listed, UnorderedElementsAreArray(real));
}

}  // namespace
}  // namespace fraglab

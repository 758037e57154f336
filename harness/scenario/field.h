// A setting as text: one parser serves TOML values and --set alike.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace fraglab {

struct Field {
  std::function<void(const std::string&)> set;  // throws BadInput
  std::function<std::string()> get;
};

using Fields = std::map<std::string, Field>;

Field TextField(std::string& value);
Field ChoiceField(std::string& value, const std::vector<std::string>& choices);
// The choices are `names`, and `index` is which of them it is.
Field IndexField(const std::vector<std::string>& names, std::function<size_t()> index,
                 std::function<void(size_t)> choose);
// Also takes yes and no, on and off, 1 and 0.
Field BoolField(bool& value);
Field IntField(int& value, int min, int max);
// "5", "5s" or "2m".
Field SecondsField(double& value, double min);
Field SizeField(uint64_t& value, uint64_t min, uint64_t max);

// Throws BadInput with the nearest key if there is no such field.
void SetField(const Fields& fields, const std::string& key, const std::string& text);

}  // namespace fraglab

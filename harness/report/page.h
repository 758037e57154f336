// What the HTML pages share. Their templates hold all of the markup, and escape every value.
#pragma once

#include <mustache.hpp>

#include <span>
#include <string_view>

#include "report/damage_map.h"
#include "util/error.h"

namespace fraglab::page {

using Data = kainjow::mustache::data;
using Object = kainjow::mustache::object;

// Empty text is false, so that a section can depend on it.
Data Text(std::string_view text);
Data Number(uint64_t number);
// How many are left out, or false.
Data Beyond(size_t count, size_t limit);
Data Tone(ExitCode code);
Data Fact(std::string_view label, std::string_view value);
std::string Href(const std::string& path);
Data LinkView(const std::string& path);
// In pieces that each start with an option, so that a line breaks between them.
Data CommandView(std::string_view command);
// An SVG path.
Data MapView(const std::vector<MapMark>& marks);

Data Each(const auto& items, const auto& view) {
  Data list(Data::type::list);
  for (const auto& item : items) {
    list.push_back(view(item));
  }
  return list;
}

template <typename T>
std::span<const T> First(const std::vector<T>& items, size_t limit) {
  return {items.data(), std::min(items.size(), limit)};
}

// `name` is that of a template in pages/, less ".mustache". Each can include the others.
std::string Render(const std::string& name, Data view);

}  // namespace fraglab::page

#include "scenario/toml_file.h"

#include <fmt/format.h>

#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr uint64_t kMaxFileSize = 1 << 20;

std::string AsText(const toml::node& node) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* integer = node.as_integer()) {
    return fmt::to_string(integer->get());
  }
  if (const auto* real = node.as_floating_point()) {
    return fmt::to_string(real->get());
  }
  if (const auto* flag = node.as_boolean()) {
    return fmt::to_string(flag->get());
  }
  throw BadInput("a value must be one string, number or boolean");
}

}  // namespace

std::vector<std::string> TomlNames(const fs::path& directory) {
  std::vector<std::string> names;
  for (const fs::path& path : fs::directory_iterator(directory)) {
    if (path.extension() == ".toml") {
      names.push_back(path.stem());
    }
  }
  std::ranges::sort(names);
  return names;
}

toml::table ParseTomlFile(const fs::path& path, const std::string& noun) {
  Require(fs::is_regular_file(path), fmt::format("{}: no such {} file", path.string(), noun));
  Require(
      fs::file_size(path) <= kMaxFileSize,
      fmt::format("{}: a {} file is at most {}", path.string(), noun, FormatSize(kMaxFileSize)));
  try {
    toml::table table = toml::parse(ReadFile(path, ExitCode::kBadInput), path.string());
    Require(!table.empty(), fmt::format("{}: the {} is empty", path.string(), noun));
    return table;
  } catch (const toml::parse_error& error) {
    throw BadInput(
        fmt::format("{}:{}: {}", path.string(), error.source().begin.line, error.description()));
  }
}

void Visit(const toml::node& node, const std::string& key, const Setter& set) {
  if (const auto* table = node.as_table()) {
    for (const auto& [name, child] : *table) {
      Visit(child, key + "." + std::string(name.str()), set);
    }
    return;
  }
  try {
    set(key, AsText(node));
  } catch (const Error& error) {
    throw ErrorAt(node, error.what());
  }
}

std::vector<const toml::node*> Items(const toml::node& node) {
  if (!node.is_array()) {
    return {&node};
  }
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) {
    items.push_back(&item);
  }
  return items;
}

bool IsPlainWord(const std::string& text) {
  return FullMatch(text, R"([A-Za-z0-9][\w.-]{0,39})");
}

std::string NameOf(const toml::node& node, const std::string& noun) {
  std::string name = toml::node_view(node)["name"].value_or("");
  if (!IsPlainWord(name)) {
    throw ErrorAt(node, fmt::format("a [[{}]] needs a name of up to 40 letters, digits, '.', '_' "
                                    "and '-', in quotes",
                                    noun));
  }
  return name;
}

Error ErrorAt(const toml::node& node, const std::string& message) {
  return BadInput(fmt::format("{}:{}: {}", *node.source().path, node.source().begin.line, message));
}

}  // namespace fraglab

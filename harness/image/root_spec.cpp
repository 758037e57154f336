#include "image/root_spec.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "util/text.h"

namespace fraglab {
namespace {

Error ErrorAt(const toml::source_region& where, std::string_view message) {
  return BadInput(fmt::format("{}:{}: {}", *where.path, where.begin.line, message));
}

template <typename T>
const auto& As(const toml::node& node, std::string_view kind) {
  if (!node.is<T>()) {
    throw ErrorAt(node.source(), fmt::format("expected {}", kind));
  }
  return *node.as<T>();
}

std::string String(const toml::node& node) {
  return As<std::string>(node, "a string").get();
}

std::string GuestPath(std::string_view text, const toml::source_region& where) {
  const fs::path path = text;
  if (!path.is_absolute() || !path.has_filename() || path.lexically_normal() != path) {
    throw ErrorAt(where, fmt::format("'{}' is not a plain absolute path", text));
  }
  return path;
}

std::vector<std::string> Packages(const toml::node& node) {
  std::vector<std::string> names;
  for (const toml::node& item : As<toml::array>(node, "a list")) {
    const std::string& name = names.emplace_back(String(item));
    // apt-get would take anything else for an option or a pattern.
    if (name.empty() || name.starts_with('-') ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") != std::string::npos) {
      throw ErrorAt(item.source(), fmt::format("'{}' is not a package's name", name));
    }
  }
  return names;
}

std::vector<std::string> Paths(const toml::node& node) {
  std::vector<std::string> paths;
  for (const toml::node& item : As<toml::array>(node, "a list")) {
    paths.push_back(GuestPath(String(item), item.source()));
  }
  return paths;
}

std::map<std::string, std::string> ByPath(const toml::node& node) {
  std::map<std::string, std::string> values;
  for (const auto& [key, value] : As<toml::table>(node, "a table")) {
    values[GuestPath(key.str(), key.source())] = String(value);
  }
  return values;
}

toml::table Parse(const fs::path& file) {
  try {
    return toml::parse(ReadFile(file, ExitCode::kBadInput), file.string());
  } catch (const toml::parse_error& error) {
    throw ErrorAt(error.source(), error.description());
  }
}

}  // namespace

RootSpec LoadRootSpec(const fs::path& file, RootSpec spec) {
  for (const auto& [key, node] : Parse(file)) {
    if (key == "packages") {
      std::ranges::copy(Packages(node), std::back_inserter(spec.packages));
    } else if (key == "programs") {
      std::ranges::copy(Paths(node), std::back_inserter(spec.programs));
    } else if (key == "files") {
      std::ranges::copy(Paths(node), std::back_inserter(spec.files));
    } else if (key == "folders") {
      std::ranges::copy(Paths(node), std::back_inserter(spec.folders));
    } else if (key == "links") {
      spec.links.merge(ByPath(node));
    } else if (key == "texts") {
      spec.texts.merge(ByPath(node));
    } else {
      const std::string hint =
          DidYouMean(key.str(), {"packages", "programs", "files", "folders", "links", "texts"});
      throw ErrorAt(key.source(), fmt::format("unknown key '{}'{}", key.str(), hint));
    }
  }
  return spec;
}

}  // namespace fraglab

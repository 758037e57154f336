// What scenario and plan files share: tables of dotted keys, and errors that name the line.
#pragma once

#include <toml++/toml.h>

#include <functional>
#include <vector>

#include "util/files.h"

namespace fraglab {

using Setter = std::function<void(const std::string& key, const std::string& text)>;

// The names of its *.toml files, without that ending and sorted.
std::vector<std::string> TomlNames(const fs::path& directory);
// `noun` says what the file should be. Throws BadInput, as do the others.
toml::table ParseTomlFile(const fs::path& path, const std::string& noun);
// Calls `set` with each value at or under `node`, whose own key is `key`.
void Visit(const toml::node& node, const std::string& key, const Setter& set);
// The items of an array, or else the node itself.
std::vector<const toml::node*> Items(const toml::node& node);
// Fit for a file name.
bool IsPlainWord(const std::string& text);
// The `name` of a [[`noun`]] table. It must be a plain word.
std::string NameOf(const toml::node& node, const std::string& noun);
Error ErrorAt(const toml::node& node, const std::string& message);

}  // namespace fraglab

#include "report/page.h"

#include <fmt/format.h>

#include <cctype>
#include <map>

#include "util/text.h"

namespace fraglab::page {
namespace {

const std::map<std::string, std::string_view>& Templates() {
  static const std::map<std::string, std::string_view> templates = {
#include "pages.inc"
  };
  return templates;
}

}  // namespace

Data Text(std::string_view text) {
  return text.empty() ? Data(false) : Data(Printable(text));
}

Data Number(uint64_t number) {
  return std::to_string(number);
}

Data Beyond(size_t count, size_t limit) {
  return count > limit ? Number(count - limit) : Data(false);
}

Data Tone(ExitCode code) {
  if (code == ExitCode::kOk) {
    return "good";
  }
  return code == ExitCode::kFinding ? "bad" : "unsure";
}

Data Fact(std::string_view label, std::string_view value) {
  return Object{{"label", Text(label)}, {"value", Text(value)}};
}

// Percent-encoded and relative, so that no path can name a scheme or another host.
std::string Href(const std::string& path) {
  std::string href = "./";
  for (const unsigned char c : path) {
    const bool plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
    href += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return href;
}

Data LinkView(const std::string& path) {
  return Object{{"href", Href(path)}, {"path", Text(path)}};
}

Data MapView(const std::vector<MapMark>& marks) {
  std::string path;
  for (const MapMark& mark : marks) {
    path += fmt::format("M{} 0h{}", mark.cell, mark.width);
  }
  return path;
}

Data CommandView(std::string_view command) {
  if (command.empty()) {
    return false;
  }
  Data words(Data::type::list);
  for (size_t at = 0, end = 0; at < command.size(); at = end + 1) {
    end = std::min(command.find(" -", at), command.size());
    words.push_back(Object{{"spaced", at > 0}, {"word", Text(command.substr(at, end - at))}});
  }
  return Object{{"words", words}};
}

std::string Render(const std::string& name, Data view) {
  for (const auto& [other, text] : Templates()) {
    view.set(other, std::string(Trim(text)));
  }
  view.set("map_cells", Number(kMapCells));
  kainjow::mustache::mustache page{std::string(Templates().at(name))};
  std::string html = page.render(view);
  if (!page.is_valid()) {
    throw HarnessError("a page's template is broken: " + page.error_message());
  }
  return html;
}

}  // namespace fraglab::page

#include "report/page.h"

#include <fmt/format.h>

#include <cctype>

#include "util/text.h"

namespace fraglab::page {
namespace {

constexpr const char* kStyle =
#include "page.css.inc"
    ;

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
Data LinkView(const std::string& path) {
  std::string href = "./";
  for (const unsigned char c : path) {
    const bool plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
    href += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return Object{{"href", href}, {"path", Text(path)}};
}

Data MapView(const std::vector<MapMark>& marks) {
  std::string path;
  for (const MapMark& mark : marks) {
    path += fmt::format("M{} 0h{}", mark.cell, mark.width);
  }
  return path;
}

std::string Render(const char* source, Data view) {
  view.set("style", kStyle);
  view.set("map_cells", Number(kMapCells));
  kainjow::mustache::mustache page(source);
  std::string html = page.render(view);
  if (!page.is_valid()) {
    throw HarnessError("a page's template is broken: " + page.error_message());
  }
  return html;
}

}  // namespace fraglab::page

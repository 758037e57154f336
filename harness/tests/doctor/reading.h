// Gives doctor text in the ways that people do.
#pragma once

#include <gmock/gmock.h>

#include "doctor/diagnosis.h"
#include "doctor/log.h"
#include "intake/inputs.h"
#include "util/text.h"

namespace fraglab::doctor {

inline LogFacts Read(std::string_view log, size_t piece = 1 << 20) {
  LogFacts facts;
  LogReader reader(facts);
  for (size_t at = 0; at < log.size(); at += piece) {
    reader.Feed(log.substr(at, piece));
  }
  reader.Finish();
  return facts;
}

// Each failed allocation as "ORDER COMM PATH".
inline std::vector<std::string> Failures(std::string_view log, size_t piece = 1 << 20) {
  std::vector<std::string> rows;
  for (const AllocationFailure& failure : Read(log, piece).failures) {
    rows.push_back((failure.order ? std::to_string(*failure.order) : "-") + " " + failure.comm +
                   " " + std::string(Name(failure.path)));
  }
  return rows;
}

inline Host Pasted(const std::string& text) {
  const TempDir dir;
  WriteFile(dir.path() / "paste", text);
  Host host = ReadInput(dir.path() / "paste").host;
  EXPECT_THAT(host.unread, testing::IsEmpty()) << text;
  return host;
}

// The ids of the errors and warnings.
inline std::string Troubles(const Host& host) {
  std::string ids;
  for (const Finding& finding : Diagnose(host).findings) {
    EXPECT_FALSE(finding.evidence.empty() || finding.advice.empty() || finding.command.empty())
        << finding.id;
    ids += finding.severity == Severity::kInfo ? "" : (ids.empty() ? "" : " ") + finding.id;
  }
  return ids;
}

// The first with that id.
inline Finding Found(const Host& host, const std::string& id) {
  const Findings all = Diagnose(host).findings;
  const auto found = std::ranges::find(all, id, &Finding::id);
  EXPECT_NE(found, all.end()) << id << " is not among: " << Troubles(host);
  return found == all.end() ? Finding() : *found;
}

inline std::string EachLine(std::string_view log, const std::string& before,
                            const std::string& after = "") {
  std::string out;
  for (const std::string_view line : Lines(log)) {
    out.append(before).append(line).append(after).append("\n");
  }
  return out;
}

// At a space, as mail does, or anywhere, as a terminal does.
inline std::string Wrapped(std::string_view log, size_t width, bool at_spaces) {
  std::string out;
  for (std::string_view line : Lines(log)) {
    while (line.size() > width) {
      const size_t space = at_spaces ? line.rfind(' ', width) : std::string_view::npos;
      const bool broken = space != std::string_view::npos && space > 0;
      out.append(line.substr(0, broken ? space : width)).append("\n");
      line.remove_prefix(broken ? space + 1 : width);
    }
    out.append(line).append("\n");
  }
  return out;
}

}  // namespace fraglab::doctor

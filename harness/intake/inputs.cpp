#include "intake/inputs.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "doctor/log.h"
#include "doctor/tables.h"
#include "intake/bundle.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

ByteSource OpenInput(const fs::path& path) {
  return BytesOf(Open(path, O_RDONLY, ExitCode::kBadInput), path);
}

Snapshot WithLogsRead(Snapshot snapshot) {
  for (const auto& [path, file] : std::exchange(snapshot.log_files, {})) {
    AddLog(
        path, [at = file] { return OpenInput(at); }, snapshot);
  }
  return snapshot;
}

Snapshot OfAHost(Snapshot snapshot, const std::string& name) {
  Require(!snapshot.tables.empty() || !snapshot.logs.empty() || !snapshot.unread.empty(),
          name + " has none of a host's proc/, sys/, etc/ and var/log/ files that are checked");
  return snapshot;
}

Host ReadLooseFile(const ByteSource& next, const std::string& name) {
  Host host;
  bool any = false;
  bool had_tables = false;
  TableSplitter tables([&](const Text& text) { had_tables |= ReadTables(text, host); });
  LogReader log(host.log, /*excerpting=*/false,
                [&](std::string_view line) { tables.TakeLine(line); });
  for (std::string_view bytes = next(); !bytes.empty(); bytes = next()) {
    any = true;
    log.Feed(bytes);
  }
  const bool was_log = log.Finish();
  tables.Finish();
  if (was_log) {
    host.known.insert(Topic::kLog);
  }
  if (!was_log && !had_tables) {
    host.unread.push_back(
        name +
        (any ? " is not recognised as a log, or as any table that is checked" : " is empty"));
  } else if (had_tables && (log.overlong() || tables.overlong())) {
    host.unread.push_back(
        fmt::format("{} has a line of over {}", name, FormatSize(LineSplitter::kLongestLine)));
  }
  return host;
}

}  // namespace

Snapshot LoadRoot(const fs::path& path) {
  if (path.empty()) {
    return WithLogsRead(TakeLiveSnapshot());
  }
  return OfAHost(
      fs::is_directory(path) ? WithLogsRead(TakeSnapshot(path)) : ReadBundle(OpenInput(path), path),
      path);
}

Input ReadInput(const std::string& name) {
  if (fs::is_directory(name)) {
    return {name, true, HostOf(LoadRoot(name))};
  }
  const std::string shown = name == "-" ? "standard input" : name;
  const ByteSource rest =
      Decompressed(name == "-" ? BytesOf(Fd(::dup(STDIN_FILENO)), shown) : OpenInput(name), shown);
  std::string head;
  for (std::string_view bytes; head.size() < 512 && !(bytes = rest()).empty();) {
    head.append(bytes);
  }
  bool begun = false;
  const ByteSource all = [&] {
    return std::exchange(begun, true) ? rest() : std::string_view(head);
  };
  using namespace std::string_view_literals;
  const std::string_view magic = std::string_view(head).substr(std::min<size_t>(head.size(), 257));
  if (magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv)) {
    return {shown, true, HostOf(OfAHost(ReadBundle(all, shown), shown))};
  }
  // Whatever text shows through such a file is not all that it holds.
  for (const std::string_view packed : {"PK\3\4"sv, "7z\xbc\xaf"sv, "Rar!"sv, "LPKSHHRH"sv}) {
    if (head.starts_with(packed)) {
      return {shown,
              false,
              {.unread = {shown +
                          " is an archive or a binary journal: unpack it, or export it as text"}}};
    }
  }
  return {shown, false, ReadLooseFile(all, shown)};
}

}  // namespace fraglab::doctor

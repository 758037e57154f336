#include "intake/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/format.h>

#include "doctor/log.h"
#include "doctor/tables.h"
#include "util/interrupt.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

// These tables are of all file systems, or have comments. Only their lines on NFS are read.
std::string NfsLinesOf(const std::string& path, const std::string& content) {
  const bool statistics = path.ends_with("mountstats");
  std::string kept;
  bool of_nfs = false;
  ForEachPassage(content, [&](const Text& text) {
    for (const Line& line : text) {
      Host found;
      ReadNfsTables({line}, found);
      if (!statistics) {
        of_nfs = !found.mounts.empty() || !found.exports.empty();
      } else if (line.words[0] == "device") {
        of_nfs = PartialMatch(line.text, " with fstype nfs4?( |$)");
      }
      kept += of_nfs ? WithoutComment(line.text) + "\n" : "";
    }
  });
  // That the host has no such mount is a fact too.
  if (kept.empty() && !content.empty() && !path.ends_with("exports") && !path.ends_with("etab")) {
    return statistics ? "device none mounted on / with fstype none\n"
                      : "none / none defaults 0 0\n";
  }
  return kept;
}

std::string WithoutCredentials(std::string text) {
  static const RE2 setting(
      R"((?i)\b(\w*(?:pass(?:word|wd|phrase)?2?|secret|token|credentials?)=)(?:"[^"\n]*"|[^,\s)]*))",
      RE2::Latin1);
  RE2::GlobalReplace(&text, setting, R"(\1removed)");
  return text;
}

Files ContentOf(Snapshot& snapshot) {
  Files files;
  for (const auto& [path, content] : snapshot.tables) {
    const bool shares = PartialMatch(path, "(fstab|mounts|mountstats|exports|etab)$");
    files[path] = shares ? WithoutCredentials(NfsLinesOf(path, content)) : content;
  }
  for (const auto& [path, facts] : snapshot.logs) {
    std::string name = path;
    RE2::Replace(&name, R"(\.(gz|xz|zst|bz2|lz4)$)", "");
    files[name] += WithoutCredentials(facts.excerpt.text());
    if (!facts.excerpt.whole()) {
      snapshot.unread.push_back(
          fmt::format("{} has more than {} of one kind of message, and the bundle "
                      "has only the first",
                      path, FormatSize(Excerpt::kMostBytesOfAKind)));
    }
  }
  for (const std::string& note : snapshot.unread) {
    files[kUnread] += note + "\n";
  }
  return files;
}

// Splits off the one directory that sosreport puts all in. Links are not followed in an archive, so
// a file at the end of one of sosreport's gets the name of the link.
std::pair<std::string, std::string> TopAndPath(std::string path) {
  static const RE2 nested(
      R"(([^/]+)/((?:proc|sys|etc|var|usr|lib|sos_commands|sos_strings|fraglab)/.*))");
  static const RE2 own(R"(proc|sys|etc|var|usr|lib|sos_commands|sos_strings|fraglab)");
  static const std::array<std::pair<RE2, const char*>, 5> renames = {
      {{R"(^proc/(?:\d+|self)/(mounts$|net/))", R"(proc/\1)"},
       {R"(^proc/\d+/mountstats$)", "proc/self/mountstats"},
       {R"(^usr/lib/modules/)", "lib/modules/"},
       {R"(^sos_strings/\w+/var\.log\.(.*)\.tailed$)", R"(var/log/\1)"},
       {R"(^sos_strings/(\w+/.*)\.tailed$)", R"(sos_commands/\1)"}}};
  std::string top;
  if (std::string first, rest; FullMatch(path, nested, &first, &rest) && !FullMatch(first, own)) {
    top = first;
    path = rest;
  }
  for (const auto& [pattern, name] : renames) {
    RE2::Replace(&path, pattern, name);
  }
  return {top, path};
}

}  // namespace

size_t WriteBundle(Snapshot& snapshot, const fs::path& path) {
  const Files files = ContentOf(snapshot);
  const Fd fd(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!fd) {
    throw SystemError("cannot open " + path.string(), ExitCode::kBadInput);
  }
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_add_filter_gzip(writer.get());
  archive_write_set_format_pax_restricted(writer.get());
  bool good = archive_write_open_fd(writer.get(), fd.get()) == ARCHIVE_OK;
  for (const auto& [name, content] : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    const bool folder = name.ends_with("/.");
    archive_entry_set_pathname(entry.get(), name.substr(0, name.size() - (folder ? 1 : 0)).c_str());
    archive_entry_set_mode(entry.get(), folder ? AE_IFDIR | 0700 : AE_IFREG | 0600);
    archive_entry_set_size(entry.get(), std::ssize(content));
    good = good && archive_write_header(writer.get(), entry.get()) >= ARCHIVE_WARN &&
           archive_write_data(writer.get(), content.data(), content.size()) >= 0;
  }
  if (!good || archive_write_close(writer.get()) != ARCHIVE_OK) {
    fs::remove(path);
    const char* reason = archive_error_string(writer.get());
    throw HarnessError(fmt::format("cannot write {}: {}", path.string(), reason ? reason : ""));
  }
  return files.size();
}

Snapshot ReadBundle(ByteSource tar, const std::string& name) {
  Snapshot snapshot;
  std::set<std::string> tops;
  std::set<std::string> links;
  size_t total = 0;
  const auto count = [&](size_t bytes) {
    total += bytes;
    if (total > kMostTableBytes) {
      throw BadInput(fmt::format("{} has over {} of tables, and so is no bundle", name,
                                 FormatSize(kMostTableBytes)));
    }
  };
  ForEachTarEntry(std::move(tar), name, [&](const TarEntry& entry) {
    const auto [top, name_within] =
        TopAndPath(entry.path.ends_with('/') ? entry.path + "." : entry.path);
    const std::string& path = name_within;
    const bool log = MatchesAny(LogPatterns(), path);
    if (!log && !MatchesAny(TablePatterns(), path)) {
      if (path.find('/') == std::string::npos && path != "." && snapshot.unread.size() < 100) {
        snapshot.unread.push_back(path + " was not read: unpack the archive, and name it");
      }
      return;
    }
    count(512);
    tops.insert(top);
    Require(tops.size() == 1, name + " holds several hosts: unpack it, and name their directories");
    if (entry.is_link) {
      links.insert(path);
    } else if (!path.ends_with('.') &&
               (snapshot.tables.contains(path) || snapshot.logs.contains(path))) {
      if (entry.path.ends_with(path)) {
        snapshot.unread.push_back(path + " is in the archive twice, and was read once");
      }
    } else if (log) {
      AddLog(
          path, [&] { return entry.content; }, snapshot);
    } else {
      std::string& content = snapshot.tables[path];
      for (std::string_view bytes = entry.content(); !bytes.empty(); bytes = entry.content()) {
        count(bytes.size());
        content.append(bytes);
      }
    }
  });
  for (const std::string& path : links) {
    if (!snapshot.tables.contains(path) && !snapshot.logs.contains(path)) {
      snapshot.unread.push_back(path + " was not read: it is a link, so unpack the archive");
    }
  }
  return snapshot;
}

void AddLog(const std::string& path, const std::function<ByteSource()>& open, Snapshot& snapshot) {
  LogReader log(snapshot.logs[path]);
  bool begun = false;
  bool blank = true;
  try {
    const ByteSource next = Decompressed(open(), path);
    for (std::string_view bytes = next(); !bytes.empty(); bytes = next()) {
      // Debian's installer leaves this in var/log/dmesg.
      blank =
          !std::exchange(begun, true) && (Trim(bytes).empty() || bytes.starts_with("(Nothing has"));
      log.Feed(bytes);
    }
    Require(log.Finish() || blank, "it is not a log, nor compressed in a known way");
  } catch (const Error& error) {
    ThrowIfInterrupted();
    log.Finish();
    snapshot.unread.push_back(
        fmt::format("{} was not read{}: {}", path, begun ? " to its end" : "", error.what()));
    if (!begun) {
      snapshot.logs.erase(path);
    }
  }
}

}  // namespace fraglab::doctor

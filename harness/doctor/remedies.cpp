#include "doctor/remedies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "util/process.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

// Undoes the "\040" of fstab, exports and /proc/mounts.
std::string Unescaped(std::string_view path) {
  static const RE2 escape(R"(^\\([0-3][0-7][0-7]))");
  std::string plain;
  for (std::string digits; !path.empty();) {
    const bool escaped = PartialMatch(path, escape, &digits);
    plain += escaped ? static_cast<char>(Number(digits, 8)) : path[0];
    path.remove_prefix(escaped ? 4 : 1);
  }
  return plain;
}

// Whether it reaches the shell as it is, by way of a terminal, and is taken for no option.
bool CanBePasted(const std::string& word) {
  return !word.starts_with('-') && PrintableMessage(word) == word &&
         word.find_first_of("\t\n") == std::string::npos;
}

// For `sed -E`, in either spelling, and with or without a last slash.
std::string PathPattern(const std::string& path) {
  const auto literal = [](std::string text) {
    RE2::GlobalReplace(&text, RE2(R"([][\\/.*+?^$(){}|])", RE2::Latin1), R"(\\\0)");
    return text;
  };
  const std::string plain = Unescaped(path);
  return (plain == path || !CanBePasted(plain)
              ? literal(path)
              : fmt::format("({}|{})", literal(path), literal(plain))) +
         R"(\/?)";
}

}  // namespace

std::string MountAgain(const Share& mount, const OptionChange& change) {
  const std::string source = Unescaped(mount.source);
  const std::string target = Unescaped(mount.target);
  // Without all of its options, or its true name, a mount would come back as another.
  if (mount.listed.empty() || !CanBePasted(source) || !CanBePasted(target)) {
    return "findmnt -t nfs,nfs4";
  }
  std::vector<std::string> options;
  std::istringstream items(mount.listed);
  for (std::string item; std::getline(items, item, ',');) {
    if (std::string changed = change(item); !changed.empty()) {
      options.push_back(std::move(changed));
    }
  }
  const std::string list = options.empty() ? "defaults" : fmt::to_string(fmt::join(options, ","));
  return ShellWords({"umount", target}) + " && " +
         ShellWords({"mount", "-t", mount.type, "-o", list, source, target});
}

std::string RemoveIntrFromFstab(const Share& mount) {
  const std::string script =
      fmt::format(R"(/^\s*[^#[:space:]]\S*\s+{0}\s+nfs4?\s/{{s/{1}\S*),(no)?intr(,|\s|$)/\1\4/;)"
                  R"(s/{1})(no)?intr,/\1/;s/{1})(no)?intr(\s|$)/\1defaults\4/}})",
                  PathPattern(mount.target), R"(^(\s*(\S+\s+){3})");
  return ShellWords({"sed", "-i", "--follow-symlinks", "-E", script, "/etc/fstab"});
}

// It joins continued lines, and then changes the option where it stands in a list of options.
std::string ExportSync(const Share& share) {
  const std::string script =
      fmt::format(R"(:a;/\\$/{{N;ba}};/^\s*"?{}"?\s/{{:b;s/^(\s*("[^"]*"|[^"[:space:]]\S*)\s)"
                  R"(([^#]*[(,]|([^#]*\s)?-))async([,)]|\s|$)/\1sync\5/;tb}})",
                  PathPattern(share.source));
  return ShellWords({"sed", "-i", "--follow-symlinks", "-E", script,
                     share.file.empty() ? "/etc/exports" : share.file}) +
         " && exportfs -ra";
}

}  // namespace fraglab::doctor

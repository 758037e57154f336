// Which of a host's files the checks read, by their paths from its root. What is no file on a
// live host has the path at which sosreport keeps it.
#pragma once

#include <string>
#include <vector>

namespace fraglab::doctor {

inline const std::string kDmesg = "sos_commands/kernel/dmesg";
inline const std::string kFeatures = "sos_commands/networking/ethtool_-k_";
// Followed by a server's address.
inline const std::string kPathMtu = "fraglab/path_mtu/";
inline const std::string kPageSize = "fraglab/page_size";
// What could not be read when a bundle was made, a line for each.
inline const std::string kUnread = "fraglab/unread";
inline const std::string kModuleLists = "lib/modules/*/modules.dep";

// For fnmatch(3) with FNM_EXTMATCH. One that ends in "/." is noted only as being there.
const std::vector<std::string>& TablePatterns();
const std::vector<std::string>& LogPatterns();
bool MatchesAny(const std::vector<std::string>& patterns, const std::string& path);

}  // namespace fraglab::doctor

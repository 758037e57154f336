// Counters from /proc and debugfs. Text in another shape is a HarnessError that quotes the line.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fraglab {

// /proc/net/snmp and /proc/net/netstat, with nstat's names: IpFragCreates, IpExtInOctets.
std::map<std::string, int64_t> ParseSnmp(std::string_view text);
// `key value` lines, as in /proc/net/snmp6, /proc/vmstat and memfrag's state.
std::map<std::string, int64_t> ParseKeyValues(std::string_view text);
// /proc/buddyinfo: free blocks by order, over all zones.
std::vector<uint64_t> ParseBuddyinfo(std::string_view text);

}  // namespace fraglab

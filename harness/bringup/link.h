// Brings up the link under test in one guest, and reports what it really is.
#pragma once

#include "spec/kinds.h"

namespace fraglab {

// Each client has a cable of its own to the server, and they are numbered from 0.
std::string Address(const LinkSpec& link, Role role, int cable = 0);

// Creates the interface, and gives it its MTU and address.
void BringUpLink(Guest& guest, Role role, const LinkSpec& link, int cable = 0);
// One for each port, as each cable is a subnet.
void StartSubnetManager(Guest& guest, int ports = 1);
// Not if the interface does not exist.
bool HasCarrier(Guest& guest, const LinkSpec& link);
// Returns when the link can carry traffic. If it cannot in time, the HarnessError says why.
void AwaitLink(Guest& guest, const LinkSpec& link, Seconds limit = Guest::kUsualLimit,
               int port = 0);
// Throws a HarnessError if the guest's link is not the one asked for.
Link ReadLink(Guest& guest, const LinkSpec& link);
std::map<std::string, int64_t> ReadLinkCounters(Guest& guest, const LinkSpec& link);
// The folder with the rx_bytes and tx_bytes that count the mount's traffic.
std::string TrafficFolder(const Scenario& scenario);

}  // namespace fraglab

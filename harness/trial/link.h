// Brings up the link under test in one guest, and reports what it really is.
#pragma once

#include "guest/guest.h"
#include "scenario/scenario.h"

namespace fraglab {

std::string Interface(const LinkSpec& link);
std::string Address(const LinkSpec& link, const std::string& guest);

// Creates the interface, and gives it its MTU and address.
void BringUpLink(Guest& guest, const LinkSpec& link);
void StartSubnetManager(Guest& guest);
// Returns when the link can carry traffic. If it cannot in time, the HarnessError says why.
void AwaitLink(Guest& guest, const LinkSpec& link, Seconds limit = Seconds(60));
// Throws a HarnessError if the guest's link is not the one asked for.
Link ReadLink(Guest& guest, const LinkSpec& link);
std::map<std::string, int64_t> ReadLinkCounters(Guest& guest, const LinkSpec& link);
// The folder with the rx_bytes and tx_bytes that count the mount's traffic.
std::string TrafficFolder(const Scenario& scenario);

}  // namespace fraglab

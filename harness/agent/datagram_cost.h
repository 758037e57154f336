// What the system calls of a UDP datagram take. Each returns the mean "ticks" of the TSC over
// many datagrams: instructions, under QEMU's -icount.
#pragma once

#include "agent/job.h"

namespace fraglab {

// Sends to "address", in corked "writes" of the given sizes. Meanwhile "held" other sockets each
// keep a corked datagram's buffer.
nlohmann::json SendCost(const Job& job);

// Receives datagrams of "size" at "address". They are sent from the network "namespace", one at a
// time, and each is queued before recv() is called.
nlohmann::json ReceiveCost(const Job& job);

}  // namespace fraglab

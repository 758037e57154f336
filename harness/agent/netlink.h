// What only netlink tells, as text. Each gives nothing if the kernel does not answer.
#pragma once

#include <string>

namespace fraglab {

// Those of the first RDMA device.
std::string QueuePairs();
std::string Qdiscs();

}  // namespace fraglab

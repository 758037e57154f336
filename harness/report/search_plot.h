#pragma once

#include "report/page.h"
#include "verdict/tally.h"

namespace fraglab {

// The trials of a side's searches, with the MTU across and their order down. False if it has none.
page::Data SearchView(const Side& side);

}  // namespace fraglab

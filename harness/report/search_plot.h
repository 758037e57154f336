#pragma once

#include "report/page.h"
#include "verdict/tally.h"

namespace fraglab {

// The trials of a tally's searches, with the MTU across and their order down. False if it has none.
page::Data SearchView(const Tally& tally);

}  // namespace fraglab

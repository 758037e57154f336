// The cable's own virtio-net device, which stands in for an adapter without scatter-gather.

#include "spec/kinds.h"

namespace fraglab {
namespace {

Rules EthernetRules(const Scenario& scenario) {
  return {{!scenario.link.sg, "the ethernet link has no scatter-gather: set link.sg to false"},
          {scenario.link.late == Late::kNothing, "link.late needs the ipoib link"}};
}

}  // namespace

extern const LinkKind kEthernetLink = {.name = "ethernet",
                                       .prefix = "eth",
                                       .rules = EthernetRules,
                                       .create = [](Guest&, const LinkSpec&, int) {}};

}  // namespace fraglab

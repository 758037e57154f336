#include "report/search_plot.h"

#include <fmt/format.h>

#include "result/anchors.h"
#include "result/names.h"

namespace fraglab {
namespace {

using namespace page;

// Within the template's viewBox.
Data X(int mtu) {
  return std::to_string(20 + 360 * int64_t{mtu} / 65536);
}

}  // namespace

Data SearchView(const Tally& tally) {
  uint64_t longest = 0;
  for (const Trial* trial : tally.trials) {
    longest = std::max(longest, trial->probe);
  }
  if (longest == 0) {
    return false;
  }
  const auto mark = [](int mtu) { return Object{{"x", X(mtu)}, {"label", std::to_string(mtu)}}; };
  const auto probe = [&](const Trial* trial) {
    return Object{{"x", X(trial->link.mtu)},
                  {"y", Number(10 + 140 * (std::max<uint64_t>(trial->probe, 1) - 1) / longest)},
                  {"to", AnchorOf(*trial)},
                  {"outcome", Text(Name(trial->outcome))},
                  {"label", fmt::format("{}: {}", trial->link.mtu, Name(trial->outcome))}};
  };
  return Object{{"marks", Each(std::vector{0, 16384, 32768, 49152, 65520}, mark)},
                {"probes", Each(tally.trials, probe)}};
}

}  // namespace fraglab

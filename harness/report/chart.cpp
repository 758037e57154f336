#include "report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "util/text.h"

namespace fraglab {
namespace {

using namespace page;

// As the template's viewBox has them.
constexpr double kWidth = 400;
constexpr double kHeight = 20;
// The largest that a send needs.
constexpr int kTopOrder = 5;

class Chart {
 public:
  explicit Chart(const Trial& trial)
      : samples_(trial.timeline), start_(samples_.front().time), end_(samples_.back().time) {}

  // Of a quantity that each sample gives for the time since the one before.
  Data Lane(const char* label, const char* tone, const std::function<double(size_t)>& value,
            const std::function<std::string(double)>& caption) const {
    double most = 0;
    for (size_t i = 1; i < samples_.size(); ++i) {
      most = std::max(most, value(i));
    }
    std::string path = "M0 0";
    long height = 0;
    for (size_t i = 1; i < samples_.size() && most > 0; ++i) {
      if (const long next = std::lround(std::ceil(kHeight * value(i) / most)); next != height) {
        path += fmt::format("H{}V{}", X(samples_[i - 1].time), next);
        height = next;
      }
    }
    return View(label, tone, path + fmt::format("H{}V0", X(end_)), caption(most));
  }

  Data Events(const char* label, const char* tone, uint64_t Sample::*field) const {
    uint64_t total = 0;
    for (const Sample& sample : samples_) {
      total += sample.*field;
    }
    return Lane(
        label, tone, [&](size_t i) { return static_cast<double>(samples_[i].*field); },
        [&](double) { return total == 0 ? "none" : fmt::format("{} in all", total); });
  }

  Data Throughput() const {
    const auto rate = [&](size_t i) {
      return static_cast<double>(samples_[i].bytes) /
             std::max(samples_[i].time - samples_[i - 1].time, 0.1);
    };
    return Lane("throughput", "good", rate, [](double most) {
      return fmt::format("up to {}/s", FormatSize(static_cast<uint64_t>(most)));
    });
  }

  // What a request of this order could have, larger blocks split. On a log scale, as one is enough.
  Data FreeBlocks(size_t order) const {
    const auto blocks = [&](size_t i) {
      double count = 0;
      for (size_t o = order; o < samples_[i].free_blocks.size(); ++o) {
        count += std::ldexp(samples_[i].free_blocks[o], static_cast<int>(o - order));
      }
      return count;
    };
    double least = blocks(0);
    for (size_t i = 1; i < samples_.size(); ++i) {
      least = std::min(least, blocks(i));
    }
    return Lane(
        fmt::format("free blocks, order {}", order).c_str(), "free",
        [&](size_t i) { return std::log1p(blocks(i)); },
        [&](double) { return fmt::format("down to {:.0f}", least); });
  }

  Data PressureLane(const Pressure& pressure) const {
    if (pressure.order == 0 && pressure.reclaimed_pages == 0) {
      return View("pressure", "unsure", "M0 0", "none");
    }
    return View("pressure", "unsure",
                fmt::format("M{} 0V{:.0f}H{}V0", X(pressure.from), kHeight, X(pressure.to)),
                pressure.order > 0 ? fmt::format("order {} denied", pressure.order) : "page cache");
  }

  Data Ticks() const {
    Data ticks(Data::type::list);
    for (int i = 0; i <= 2; ++i) {
      ticks.push_back(fmt::format("{:.1f} s", start_ + (end_ - start_) * i / 2));
    }
    return ticks;
  }

 private:
  static Data View(const char* label, const char* tone, const std::string& path,
                   const std::string& caption) {
    return Object{{"label", label}, {"lane", tone}, {"path", path}, {"caption", caption}};
  }

  long X(double time) const {
    return std::lround(kWidth * (std::clamp(time, start_, end_) - start_) / (end_ - start_));
  }

  const std::vector<Sample>& samples_;
  double start_;
  double end_;
};

}  // namespace

Data ChartView(const Trial& trial) {
  if (trial.timeline.empty() || trial.timeline.back().time <= trial.timeline.front().time) {
    return false;
  }
  const Chart chart(trial);
  Data lanes(Data::type::list);
  lanes << chart.PressureLane(trial.pressure);
  // The order that is denied and the one that the sender steps down to, between the extremes.
  const int denied = trial.pressure.order > 0 ? trial.pressure.order : kTopOrder - 1;
  for (int order = std::max(denied, kTopOrder); order >= 0; --order) {
    if (order == kTopOrder || order == denied || order == denied - 1 || order == 0) {
      lanes << chart.FreeBlocks(order);
    }
  }
  lanes << chart.Events("failed allocations", "bad", &Sample::failed_allocations)
        << chart.Events("datagrams sent smaller", "help", &Sample::fallbacks)
        << chart.Events("RPC errors", "bad", &Sample::rpc_errors) << chart.Throughput();
  return Object{{"lanes", lanes}, {"ticks", chart.Ticks()}};
}

}  // namespace fraglab

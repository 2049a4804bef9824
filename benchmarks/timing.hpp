#pragma once

#include <algorithm>
#include <vector>

#include "kernels/core/device.hpp"
#include "kernels/core/stopwatch.hpp"

namespace fdsolve {

/// The median of the seconds that `work` takes, after one call to warm up. Each of the `rounds`
/// makes `calls` calls in a row, and waits for the device once.
template <class Work>
double median_seconds(Device device, int rounds, int calls, const Work& work) {
  work();
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    synchronize(device);
    const Stopwatch watch;
    for (int call = 0; call < calls; ++call) work();
    synchronize(device);
    times.push_back(watch.seconds() / calls);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace fdsolve

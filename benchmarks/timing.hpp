#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "kernels/core/device.hpp"

namespace fdsolve {

/// The median of the seconds that `work` takes, after one call to warm up. Each of the `rounds`
/// makes `calls` calls in a row, and waits for the device once.
template <class Work>
double median_seconds(Device device, int rounds, int calls, const Work& work) {
  work();
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    synchronize(device);
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) work();
    synchronize(device);
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace fdsolve

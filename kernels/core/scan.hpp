#pragma once

#include <utility>

#include "kernels/core/box.hpp"
#include "kernels/core/device.hpp"

namespace fdsolve {

namespace cuda {
template <class T>
void sum_up(T* values, Index count);
}

/// Replaces each of `count + 1` values by the sum of those before it. Returns the last.
template <class T>
T sum_up(Device device, T* values, Index count) {
  if constexpr (with_cuda) {
    if (device == Device::cuda) cuda::sum_up(values, count + 1);
  }
  if (device == Device::cpu) {
    T sum = 0;
    for (Index i = 0; i <= count; ++i) sum += std::exchange(values[i], sum);
  }
  T total = 0;
  copy_bytes(device, &total, values + count, sizeof(T));
  return total;
}

}  // namespace fdsolve

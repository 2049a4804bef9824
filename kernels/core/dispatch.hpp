#pragma once

#include "kernels/core/device.hpp"

// Returns the result of one call made in the namespace of the device's back end. A build without
// CUDA discards that branch, so nothing in `cuda::` needs a definition there.
#define FD_DISPATCH(device, ...)                            \
  if constexpr (with_cuda) {                                \
    if ((device) == Device::cuda) return cuda::__VA_ARGS__; \
  }                                                         \
  return cpu::__VA_ARGS__

#pragma once

#include <doctest/doctest.h>

#include <vector>

#include "kernels/core/device.hpp"

namespace fdsolve {

/// Says so if a test that needs a GPU has to be skipped.
inline bool has_gpu() {
  const std::optional<std::string> obstacle = why_no_gpu();
  if (obstacle) MESSAGE("SKIPPED on the GPU: ", *obstacle);
  return !obstacle;
}

inline std::vector<Device> devices() {
  return has_gpu() ? std::vector{Device::cpu, Device::cuda} : std::vector{Device::cpu};
}

}  // namespace fdsolve

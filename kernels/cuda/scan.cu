#include "kernels/core/scan.hpp"

#include <cub/device/device_scan.cuh>

#include "kernels/core/buffer.hpp"
#include "kernels/cuda/launch.cuh"

namespace fdsolve::cuda {

template <class T>
void sum_up(T* values, Index count) {
  std::size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, count, cudaStreamPerThread));
  const Buffer<std::byte> scratch(Device::cuda, bytes);
  check(cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, values, count, cudaStreamPerThread));
}

template void sum_up(int*, Index);
template void sum_up(Index*, Index);

}  // namespace fdsolve::cuda

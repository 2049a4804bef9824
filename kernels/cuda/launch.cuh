#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include "kernels/core/executor.hpp"

namespace fdsolve::cuda {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

/// Throws std::bad_alloc or std::runtime_error for anything but success.
void check(cudaError_t status);

const cudaDeviceProp& card();

/// Counts memory taken past `allocate` towards `peak_bytes`.
void note_allocation(std::ptrdiff_t bytes);

struct LaunchShape {
  Index blocks;  ///< Along x.
  int threads;
  std::size_t shared_bytes = 0;
  int blocks_y = 1;
  int blocks_z = 1;
  int cluster_size = 1;  ///< Along y.
  /// The kernel calls `follow_previous_kernel`, and so may start before that one ends.
  bool overlaps = false;
};

/// A `LaunchShape` as the runtime takes it.
class LaunchConfig : public cudaLaunchConfig_t {
 public:
  explicit LaunchConfig(const LaunchShape& shape);
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;

 private:
  std::array<cudaLaunchAttribute, 2> attributes_{};
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const LaunchShape& shape,
            const Arguments&... arguments) {
  const LaunchConfig config(shape);
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/// The most dynamic shared memory that a block can have beside the little that is static.
inline int shared_memory_room() { return static_cast<int>(card().sharedMemPerBlockOptin) - 512; }

template <class Kernel>
void allow_shared_memory(Kernel kernel) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             shared_memory_room()));
}

/// Whether the card runs code with clusters and overlapping launches.
bool has_clusters();

/// Lets the next kernel's blocks queue up, and waits for the previous kernel's results.
FD_DEVICE void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

/// As many values as one 16-byte load brings, or as many kinds as go with those.
template <class T, int Width>
struct alignas(sizeof(T) * Width) Pack {
  std::array<T, Width> at;
};

template <class Real>
constexpr int pack_width = 16 / sizeof(Real);

template <int Width, class T>
FD_DEVICE Pack<T, Width> load_pack(const T* first) {
  return *reinterpret_cast<const Pack<T, Width>*>(first);
}

template <class T, int Width>
FD_DEVICE void store_pack(T* first, const Pack<T, Width>& pack) {
  *reinterpret_cast<Pack<T, Width>*>(first) = pack;
}

/// Adds the threads' values to the block's own slot, in a fixed order. All threads must call it.
FD_DEVICE void add_to_block_slot(double value, Sum* slots) {
  __shared__ double by_warp[warp_size];
  if (__syncthreads_or(value != 0 ? 1 : 0) == 0) return;
  const auto sum_in_warp = [&] {
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      value += __shfl_down_sync(whole_warp, value, distance);
  };
  sum_in_warp();
  if (threadIdx.x % warp_size == 0) by_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  if (threadIdx.x >= warp_size) return;
  value = threadIdx.x < blockDim.x / warp_size ? by_warp[threadIdx.x] : 0;
  sum_in_warp();
  if (threadIdx.x != 0) return;
  // Only this thread adds here; the atomic spares it the wait for a load.
  atomicAdd(&slots[(Index{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x].value,
            value);
}

}  // namespace fdsolve::cuda

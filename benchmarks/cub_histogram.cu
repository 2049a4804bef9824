#include <cub/device/device_histogram.cuh>

#include "benchmarks/cub_histogram.hpp"
#include "kernels/cuda/launch.cuh"

namespace fdsolve {

template <class Real>
std::size_t cub_histogram(const Real* values, Index count, int bins, unsigned* counts,
                          void* scratch, std::size_t bytes) {
  cuda::check(cub::DeviceHistogram::HistogramEven(scratch, bytes, values, counts, bins + 1, Real{0},
                                                  Real{1}, static_cast<int>(count),
                                                  cudaStreamPerThread));
  return bytes;
}

template std::size_t cub_histogram(const float*, Index, int, unsigned*, void*, std::size_t);
template std::size_t cub_histogram(const double*, Index, int, unsigned*, void*, std::size_t);

}  // namespace fdsolve

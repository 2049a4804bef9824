// One rule a file, so that they compile side by side.

#include "kernels/cuda/fused/kernel.cuh"

namespace fdsolve::cuda {
template std::vector<FusedKernel<UniformRule<double>>> fused_kernels<UniformRule<double>>();
}

#include "kernels/cuda/loops.cuh"

#include "kernels/ops/all.hpp"

namespace fdsolve::cuda {
FD_INSTANTIATE_LOOPS
}

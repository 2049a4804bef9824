#include "kernels/cuda/loops.cuh"
#include "kernels/linear/all.hpp"

namespace fdsolve::cuda {
FD_INSTANTIATE_LINEAR_LOOPS
}

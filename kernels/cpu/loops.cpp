#include "kernels/cpu/loops.hpp"

#include "kernels/ops/all.hpp"

namespace fdsolve::cpu {
FD_INSTANTIATE_LOOPS
}

#include "kernels/cpu/loops.hpp"
#include "kernels/linear/all.hpp"

namespace fdsolve::cpu {
FD_INSTANTIATE_LINEAR_LOOPS
}

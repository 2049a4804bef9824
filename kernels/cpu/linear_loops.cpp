#include "kernels/cpu/grid_rows.hpp"
#include "kernels/linear/all.hpp"

namespace fdsolve::cpu {
FD_INSTANTIATE_LINEAR_LOOPS
}

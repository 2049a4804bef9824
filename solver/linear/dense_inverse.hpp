#pragma once

#include <vector>

#include "kernels/linear/graphs.hpp"

namespace fdsolve {

/// Of a small graph's matrix.
std::vector<double> dense_inverse(const std::vector<Index>& first_edge,
                                  const std::vector<Edge>& edges,
                                  const std::vector<float>& own_leaks);

}  // namespace fdsolve

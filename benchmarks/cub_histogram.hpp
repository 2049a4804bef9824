#pragma once

#include "kernels/core/box.hpp"

namespace fdsolve {

/// Launches CUB's histogram of values from 0 to 1. Without `scratch`, returns its size in bytes.
template <class Real>
std::size_t cub_histogram(const Real* values, Index count, int bins, unsigned* counts,
                          void* scratch, std::size_t bytes);

}  // namespace fdsolve

#pragma once

#include "kernels/cuda/fused/plan.hpp"
#include "kernels/cuda/ptx.cuh"
#include "kernels/physics/composite_rule.hpp"

namespace fdsolve::cuda {

/// A block's copy of the composite rule's coefficients in shared memory, where a look-up takes two
/// instructions. `pair_table_values` gives its layout.
template <class Real>
class PairTable {
 public:
  FD_DEVICE PairTable(ptx::Address memory, const CompositeRule<Real>& rule)
      : start_(ptx::pinned(memory)),
        row_bytes_(pair_table_stride(rule.kind_count) * size),
        axis_bytes_(rule.kind_count * row_bytes_) {
    auto* table = static_cast<Real*>(__cvta_shared_to_generic(memory));
    const int count = rule.kind_count;
    const int stride = pair_table_stride(count);
    for (int pair = static_cast<int>(threadIdx.x); pair < count * count; pair += static_cast<int>(blockDim.x)) {
      const int first = pair / count;
      for (int axis = 0; axis < 3; ++axis) {
        table[(axis * count + first) * stride + pair % count] = rule.conductance(axis, first, pair % count);
      }
      if (pair < count) table[3 * count * stride + pair] = rule.rate(pair);
    }
    __syncthreads();
  }

  FD_DEVICE Real conductance(int axis, unsigned first, unsigned second) const {
    return ptx::load_constant<Real>(start_ + first * row_bytes_ + second * size + axis * axis_bytes_);
  }

  FD_DEVICE Real rate(unsigned kind) const { return ptx::load_constant<Real>(start_ + kind * size + 3 * axis_bytes_); }

 private:
  static constexpr unsigned size = sizeof(Real);

  ptx::Address start_;
  unsigned row_bytes_;
  unsigned axis_bytes_;
};

}  // namespace fdsolve::cuda

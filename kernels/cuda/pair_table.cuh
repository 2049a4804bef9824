#pragma once

#include "kernels/cuda/ptx.cuh"
#include "kernels/physics/composite_rule.hpp"

namespace fdsolve::cuda {

/// The table is [axis][kind][kind], and then a rate by kind. With this stride the pairs of any four
/// kinds in a row are in different banks.
FD_INLINE constexpr int pair_table_stride(int kinds) { return round_up(kinds + 12, 16) - 12; }
FD_INLINE constexpr int pair_table_values(int kinds) {
  return kinds * (3 * pair_table_stride(kinds) + 1);
}

/// A block's copy of the composite rule's coefficients in shared memory, where a look-up takes two
/// instructions.
template <class Real>
class PairTable {
 public:
  /// It is laid out for `room` kinds. A constant saves an addition in every look-up. A barrier
  /// must follow.
  FD_DEVICE PairTable(ptx::Address memory, const CompositeRule<Real>& rule, int room)
      : start_(ptx::pinned(memory)),
        row_bytes_(pair_table_stride(room) * size),
        axis_bytes_(room * row_bytes_) {
    auto* table = static_cast<Real*>(__cvta_shared_to_generic(memory));
    const int count = rule.kind_count;
    const int stride = pair_table_stride(room);
    const int thread = static_cast<int>(threadIdx.x);
    const int warps = static_cast<int>(blockDim.x) / warp_size;
#pragma unroll 1
    for (int first = thread / warp_size; first < count; first += warps) {
#pragma unroll 1
      for (int second = thread % warp_size; second < count; second += warp_size) {
        for (int axis = 0; axis < 3; ++axis)
          table[(axis * room + first) * stride + second] = rule.conductance(axis, first, second);
        if (second == 0) table[3 * room * stride + first] = rule.rate(first);
      }
    }
  }

  FD_DEVICE Real conductance(int axis, unsigned first, unsigned second) const {
    return ptx::load_constant<Real>(start_ + first * row_bytes_ + second * size +
                                    axis * axis_bytes_);
  }

  FD_DEVICE Real rate(unsigned kind) const {
    return ptx::load_constant<Real>(start_ + kind * size + 3 * axis_bytes_);
  }

 private:
  static constexpr unsigned size = sizeof(Real);

  ptx::Address start_;
  unsigned row_bytes_;
  unsigned axis_bytes_;
};

}  // namespace fdsolve::cuda

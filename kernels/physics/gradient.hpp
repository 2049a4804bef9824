#pragma once

#include <cmath>

#include "kernels/physics/grid_view.hpp"
#include "kernels/physics/neighbourhood.hpp"

namespace fdsolve {

/// Central differences, and one-sided ones beside a face of the grid or a void.
template <class Real>
struct Gradient {
  Layout layout;
  const Real* field;
  const Kind* kinds;  ///< Null if there are no voids.
  int first_solid;
  std::array<const Spacing<Real>*, 3> spacing;

  FD_INLINE std::array<Real, 3> operator()(const Site<Real>& site, bool has_voids) const {
    std::array<Real, 3> slope{};
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      std::array<bool, 2> usable{};
      FD_UNROLL
      for (int upper = 0; upper < 2; ++upper) {
        const int side = 2 * axis + upper;
        usable[upper] =
            !has_side(site.faces, side) && (!has_voids || site.kinds.beside[side] >= first_solid);
      }
      const Spacing<Real>& here = spacing[axis][site.cell[axis]];
      const auto& weight = usable[0] && usable[1] ? here.central : here.inverse_gap;
      const Real below = usable[0] ? site.values.centre - site.values.beside[2 * axis] : 0;
      const Real above = usable[1] ? site.values.beside[2 * axis + 1] - site.values.centre : 0;
      slope[axis] = std::fma(look_up(weight[0]), below, look_up(weight[1]) * above);
    }
    return slope;
  }

  FD_INLINE bool is_void(const Site<Real>& site, bool has_voids) const {
    return has_voids && site.kinds.centre < first_solid;
  }

  /// What is written for a cell: the three components, not numbers in a void, or the length, which
  /// is 0 there.
  template <int Components>
  FD_INLINE std::array<Real, Components> result(const Site<Real>& site, bool has_voids) const {
    const std::array<Real, 3> slope = (*this)(site, has_voids);
    if constexpr (Components == 3) {
      constexpr Real missing = std::numeric_limits<Real>::quiet_NaN();
      return is_void(site, has_voids) ? std::array<Real, 3>{missing, missing, missing} : slope;
    } else {
      if (is_void(site, has_voids)) return {0};
      return {std::sqrt(slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2])};
    }
  }
};

}  // namespace fdsolve

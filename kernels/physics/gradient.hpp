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
  std::array<AxisSpacing<Real>, 3> spacing;

  /// What is written for some cells in a row: the three components, which are not numbers in a
  /// void, or the length, which is 0 there.
  template <int Components, std::size_t Count>
  FD_INLINE auto results(const std::array<Site<Real>, Count>& sites, bool has_voids) const {
    unsigned any_closed = 0;
    FD_UNROLL
    for (const Site<Real>& site : sites) any_closed |= closed_sides(site, has_voids);
    std::array<std::array<Real, Components>, Count> all{};
    if (any_closed == 0) {
      FD_UNROLL
      for (std::size_t i = 0; i < Count; ++i) all[i] = result<Components>(sites[i], 0, has_voids);
    } else {
      FD_UNROLL
      for (std::size_t i = 0; i < Count; ++i)
        all[i] = result<Components>(sites[i], closed_sides(sites[i], has_voids), has_voids);
    }
    return all;
  }

 private:
  FD_INLINE unsigned closed_sides(const Site<Real>& site, bool has_voids) const {
    unsigned closed = site.faces;
    FD_UNROLL
    for (int side = 0; side < side_count; ++side) {
      if (has_voids && site.kinds.beside[side] < first_solid) closed |= 1U << side;
    }
    return closed;
  }

  template <int Components>
  FD_INLINE std::array<Real, Components> result(const Site<Real>& site, unsigned closed,
                                                bool has_voids) const {
    std::array<Real, 3> slope{};
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Spacing<Real>& here = spacing[axis][site.cell[axis]];
      const auto weight =
          look_up_pair((closed >> (2 * axis) & 3) == 0 ? here.central : here.inverse_gap);
      const Real below =
          has_side(closed, 2 * axis) ? 0 : site.values.centre - site.values.beside[2 * axis];
      const Real above = has_side(closed, 2 * axis + 1)
                             ? 0
                             : site.values.beside[2 * axis + 1] - site.values.centre;
      slope[axis] = std::fma(weight[0], below, weight[1] * above);
    }
    const bool is_void = has_voids && site.kinds.centre < first_solid;
    if constexpr (Components == 3) {
      constexpr Real missing = std::numeric_limits<Real>::quiet_NaN();
      return is_void ? std::array<Real, 3>{missing, missing, missing} : slope;
    } else {
      return {is_void ? 0
                      : std::sqrt(slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2])};
    }
  }
};

}  // namespace fdsolve

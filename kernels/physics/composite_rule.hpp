#pragma once

#include <cmath>

#include "kernels/physics/kind_heat.hpp"

namespace fdsolve {

/// The step of several materials on a uniform grid: a cell gains the heat that crosses its faces.
/// Voids and the outside conduct nothing. Boundaries and sources are part of a cell's kind, as a
/// heat that is linear in the cell's value.
template <class RealType>
struct CompositeRule {
  using Real = RealType;
  static constexpr bool reads_kinds = true;

  /// What two kinds of cell have between them.
  struct Pair {
    std::array<Real, 3> conductance;
    Real rate;  ///< The step over the heat capacity of the first of the two.
  };

  const Kind* kinds;
  int kind_count;
  const Pair* pairs;  ///< [kind][kind]
  KindHeat<Real> heat;

  FD_INLINE Real conductance(int axis, int lower, int upper) const {
    return look_up((pairs + lower * kind_count)[upper].conductance[axis]);
  }

  FD_INLINE Real rate(int kind) const { return look_up(pairs[kind * kind_count].rate); }

  /// Both cells at a face take the same difference, so what one gains the other loses.
  FD_INLINE static Real from_below(Real conductance, Real below, Real centre) {
    return -conductance * (centre - below);
  }

  /// `sum` is `from_below` plus any `heat`. The other five sides are added here.
  FD_INLINE static Real finish(Real sum, const Neighbourhood<Real>& values,
                               const std::array<Real, side_count>& conductance, Real rate) {
    const Real centre = values.centre;
    sum = std::fma(-conductance[0], centre - values.beside[0], sum);
    sum = std::fma(conductance[1], values.beside[1] - centre, sum);
    sum = std::fma(-conductance[2], centre - values.beside[2], sum);
    sum = std::fma(conductance[3], values.beside[3] - centre, sum);
    sum = std::fma(conductance[5], values.beside[5] - centre, sum);
    return std::fma(rate, sum, centre);
  }

  FD_INLINE Real operator()(int step, const Site<Real>& site, double& inflow) const {
    const int kind = site.kinds.centre;
    std::array<Real, side_count> faces;
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      faces[2 * axis] = conductance(axis, site.kinds.beside[2 * axis], kind);
      faces[2 * axis + 1] = conductance(axis, kind, site.kinds.beside[2 * axis + 1]);
    }
    Real sum = from_below(faces[4], site.values.beside[4], site.values.centre);
    if (kind >= heat.first_heated) {
      const Real gained = heat(step, kind, site.index, site.values.centre);
      sum += gained;
      inflow += gained;
    }
    return finish(sum, site.values, faces, rate(kind));
  }
};

}  // namespace fdsolve

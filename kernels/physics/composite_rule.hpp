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

  FD_INLINE Real conductance(int axis, unsigned first, unsigned second) const {
    return look_up(pairs[first * kind_count + second].conductance[axis]);
  }

  FD_INLINE Real rate(unsigned kind) const { return look_up(pairs[kind * kind_count].rate); }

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

  /// The conductances below some cells in a row.
  template <std::size_t Count, class Table>
  FD_INLINE static std::array<Real, Count> floors(const std::array<Site<Real>, Count>& sites,
                                                  const Table& table) {
    std::array<Real, Count> below{};
    FD_UNROLL
    for (std::size_t i = 0; i < Count; ++i)
      below[i] = table.conductance(2, sites[i].kinds.centre, sites[i].kinds.beside[4]);
    return below;
  }

  /// The next values of those cells.
  template <std::size_t Count>
  FD_INLINE std::array<Real, Count> operator()(int step, const std::array<Site<Real>, Count>& sites,
                                               Real& inflow) const {
    std::array<Real, Count> below = floors(sites, *this);
    return (*this)(step, sites, inflow, below, *this);
  }

  /// For a march along z: takes the cells' `floors`, and leaves those of the cells above them.
  /// `table` is this rule, or a copy of its coefficients.
  template <std::size_t Count, class Table>
  FD_INLINE std::array<Real, Count> operator()(int step, const std::array<Site<Real>, Count>& sites,
                                               Real& inflow, std::array<Real, Count>& below,
                                               const Table& table) const {
    std::array<Real, Count> next{};
    int highest = 0;
    FD_UNROLL
    for (const Site<Real>& site : sites) highest = std::max<int>(highest, site.kinds.centre);
    if (highest >= heat.first_heated) {
      FD_UNROLL
      for (std::size_t i = 0; i < Count; ++i) {
        next[i] = heat(step, sites[i].kinds.centre, sites[i].index, sites[i].values.centre);
        inflow += next[i];
      }
    }
    std::array<Real, side_count> faces{};
    FD_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      const Site<Real>& site = sites[i];
      FD_UNROLL
      for (int side = 0; side < side_count; ++side) {
        if (side == 4) continue;
        const bool is_known = i > 0 && side == 0;
        faces[side] =
            is_known ? faces[1]
                     : table.conductance(axis_of(side), site.kinds.centre, site.kinds.beside[side]);
      }
      faces[4] = below[i];
      below[i] = faces[5];
      next[i] = finish(from_below(faces[4], site.values.beside[4], site.values.centre) + next[i],
                       site.values, faces, table.rate(site.kinds.centre));
    }
    return next;
  }
};

}  // namespace fdsolve

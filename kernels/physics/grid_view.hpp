#pragma once

#include "kernels/core/layout.hpp"

namespace fdsolve {

/// The sizes of the cells that a rank holds, in metres. Positions are those of its own layout.
struct GridView {
  Layout layout;
  Box whole;                        ///< The grid of all ranks, which `edges` covers.
  std::array<bool, 3> is_periodic;  ///< That grid's.
  std::array<const double*, 3> edges;
  std::array<const double*, 3> widths;
  double uniform_volume;  ///< Every cell's volume, or 0 on a stretched grid.

  FD_INLINE double end(int axis) const { return edges[axis][whole.high[axis]]; }
  FD_INLINE double length(int axis) const { return end(axis) - edges[axis][whole.low[axis]]; }

  /// Whether a cell is in the whole grid's outermost layer.
  FD_INLINE bool is_last(const Cell& cell, int side) const {
    const int axis = axis_of(side);
    return cell[axis] == (is_upper(side) ? whole.high[axis] - 1 : whole.low[axis]);
  }

  FD_INLINE double width(int axis, const Cell& cell) const { return widths[axis][cell[axis]]; }

  FD_INLINE double centre(int axis, const Cell& cell) const {
    return edges[axis][cell[axis]] + width(axis, cell) / 2;
  }

  FD_INLINE double volume(const Cell& cell) const {
    return uniform_volume > 0 ? uniform_volume : width(0, cell) * width(1, cell) * width(2, cell);
  }

  FD_INLINE double face_area(int axis, const Cell& cell) const {
    return width((axis + 1) % 3, cell) * width((axis + 2) % 3, cell);
  }
};

/// The distances around one position on an axis, in the forms that stencils multiply by.
template <class Real>
struct alignas(2 * sizeof(Real)) Spacing {
  std::array<Real, 2> inverse_gap;  ///< To the centres below and above.
  /// The weights of the differences below and above in a second-order derivative.
  std::array<Real, 2> central;
  Real inverse_width;
  Real width;
};

/// One axis's spacings, from position -1 to the end of a row's padding.
template <class Real>
struct AxisSpacing {
  const Spacing<Real>* first;
  /// `inverse_gap` over twice the width: what multiplies the sum of two conductivities. Every
  /// step reads it, so it lies apart from the rest.
  const std::array<Real, 2>* conduction;
  int position_mask;  ///< 0 on an even axis, so that all threads read one entry.

  FD_INLINE const Spacing<Real>& operator[](int position) const {
    return first[position & position_mask];
  }
};

}  // namespace fdsolve

#pragma once

#include "kernels/ops/interpolate.hpp"

// Operations that write an array for a result file. `to` starts at the cell with index `first`.

namespace fdsolve {

/// Voids are not numbers.
struct ExportValue {
  static constexpr bool is_short = true;
  BodyView body;
  FieldView from;
  bool as_liquid_fraction;
  FieldView to;
  Index first;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index index = body.index(cell);
    double value = from.reference == 0 ? from.stored(index) : from.value(index);
    if (as_liquid_fraction) value = body.curve(index).liquid_fraction(value);
    to.store(index - first, body.cells.is_solid(index) ? value : not_a_number);
  }
};

/// The mean of the fluxes through a cell's two faces on each axis.
struct ExportFlux {
  FaceReader faces;
  FieldView to;
  Index first;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index index = faces.body.index(cell);
    Point flux{not_a_number, not_a_number, not_a_number};
    if (faces.body.cells.is_solid(index)) {
      flux = {};
      const auto own = faces.sample(cell);
      for (int side = 0; side < side_count; ++side) {
        const auto beyond = faces.sample(faces.body.grid.layout.neighbour(cell, side));
        const double inflow = faces.across(cell, side, own, beyond).inflow;
        flux[axis_of(side)] += (is_upper(side) ? -inflow : inflow) / 2;
      }
    }
    for (int axis = 0; axis < 3; ++axis) to.store(3 * (index - first) + axis, flux[axis]);
  }
};

/// One byte a cell, by its material.
struct ExportLabel {
  BodyView body;
  std::array<std::uint8_t, kind_limit> label_of_material;
  std::uint8_t* to;
  Index first;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index index = body.index(cell);
    to[index - first] = label_of_material[body.cells.material(index)];
  }
};

}  // namespace fdsolve

#pragma once

#include "kernels/ops/measure.hpp"

namespace fdsolve {

/// A material at its most conductive and least capacious.
struct MaterialBounds {
  std::array<double, 3> conductivity;
  double capacity;
};

/// The largest exchange coefficient that a source has anywhere in its region.
struct ExchangeBound {
  Coverage region;
  double coefficient;
};

/// The fastest that a cell can give away its heat, in 1/s.
struct Stiffness {
  /// Under a step of 1/this, each new value is a weighted mean of old values and inputs.
  double monotone = 0;
  /// Under a step of 1/this nothing grows, by Gershgorin's theorem.
  double stable = 0;
  Cell where{};              ///< The cell that sets `monotone`.
  double outward_share = 0;  ///< Of that, through boundaries and exchange sources.

  FD_INLINE void merge(const Stiffness& other) {
    const double most = std::max(stable, other.stable);
    if (other.monotone > monotone) *this = other;
    stable = most;
  }
};

/// The patches' laws must be at their stiffest.
struct MeasureStiffness {
  using Result = Stiffness;
  BodyView body;
  SurfacesView surfaces;
  const MaterialBounds* bounds;
  const ExchangeBound* exchanges;
  int exchange_count;

  FD_INLINE void operator()(const Cell& cell, Stiffness& stiffness) const {
    const Index index = body.index(cell);
    if (!body.cells.is_solid(index)) return;
    const MaterialBounds& own = bounds[body.cells.material(index)];
    double to_cells = 0;
    double to_outside = 0;
    FD_UNROLL
    for (int side = 0; side < side_count; ++side) {
      const int axis = axis_of(side);
      const double width = body.grid.width(axis, cell);
      if (body.is_joined(cell, side)) {
        const Index other = body.index(body.grid.layout.neighbour(cell, side));
        if (other == index) continue;  // One cell on a periodic axis.
        const double beyond = bounds[body.cells.material(other)].conductivity[axis];
        to_cells += body.conductance(cell, side, own.conductivity[axis], beyond) / width;
      } else if (const auto found = surfaces.find(cell, side); found.law != nullptr) {
        FaceLaw law;
        law.is_fixed = found.law->is_fixed;
        law.transfer = found.law->transfer.factor;
        to_outside +=
            law.linear(2 * own.conductivity[axis] / width, found.face->share()).loss / width;
      }
    }
    for (const ExchangeBound* source = exchanges; source != exchanges + exchange_count; ++source) {
      if (!source->region.box.contains(cell)) continue;
      to_outside += source->coefficient * source->region.share(body, cell);
    }
    stiffness.merge({(to_cells + to_outside) / own.capacity,
                     (to_cells + to_outside / 2) / own.capacity, cell,
                     to_outside / (to_cells + to_outside)});
  }
};

/// The range of an input over a region.
struct MeasureValue {
  using Result = Moments;
  PlaceValue value;

  FD_INLINE void operator()(const Cell& cell, Moments& moments) const {
    moments.add(value.at(Place::centre(cell)));
  }
};

}  // namespace fdsolve

#pragma once

#include "kernels/physics/coverage.hpp"

// Operations that set the values of solid cells.

namespace fdsolve {

/// Runs over a box whose x counts runs of `Formula::most_lanes` cells from the region's start.
struct PaintValue {
  static constexpr int lanes = Formula::most_lanes;

  BodyView body;
  Coverage region;
  PlaceValue value;
  FieldView field;
  /// Adds the value times the region's share of each cell, instead of replacing the cell's.
  bool adds;

  Box runs() const {
    Box box = region.box;
    box.low[0] = 0;
    box.high[0] = divide_up(region.box.size(0), lanes);
    return box;
  }

  FD_INLINE void operator()(const Cell& run) const {
    Cell cell{region.box.low[0] + run[0] * lanes, run[1], run[2]};
    std::array<double, lanes> values{1, 1, 1, 1};
    if (value.formula.length > 0) {
      values = value.formula.evaluate<lanes>(Place::centre(cell), value.time);
    }
    Index index = body.index(cell);
    for (int lane = 0; lane < lanes && cell[0] < region.box.high[0]; ++lane, ++cell[0], ++index) {
      const double share = region.share(cell, body.cells.part(index));
      if (share == 0) continue;
      const double painted = value.factor * values[lane];
      field.store(index, adds ? field.stored(index) + share * painted : painted - field.reference);
    }
  }
};

/// Copies an array over `source.box` into the cells that `source` covers.
struct PaintArray {
  BodyView body;
  Coverage source;
  const double* values;
  FieldView field;

  FD_INLINE void operator()(const Cell& cell) const {
    if (source.share(body, cell) == 0) return;
    field.store(body.index(cell), values[source.position(cell)] - field.reference);
  }
};

/// `from` and `to` may be the same array, and may have different references.
struct Convert {
  static constexpr bool is_short = true;
  enum class To : std::uint8_t { same, state, temperature };

  BodyView body;
  FieldView from;
  FieldView to;
  To quantity;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index index = body.index(cell);
    if (!body.cells.is_solid(index)) return;
    double difference = from.stored(index) + (from.reference - to.reference);
    if (quantity != To::same) {
      const auto curve = body.curve(index);
      const double value = from.value(index);
      difference += (quantity == To::state ? curve.state(value) : curve.temperature(value)) - value;
    }
    to.store(index, difference);
  }
};

}  // namespace fdsolve

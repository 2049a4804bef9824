#pragma once

#include <optional>

#include "kernels/core/executor.hpp"
#include "kernels/core/total.hpp"
#include "kernels/physics/coverage.hpp"

// Reductions over the field.

namespace fdsolve {

/// The range and weighted sum of some values. One that is not finite makes the sum so too.
struct Moments {
  double min = infinity;
  double max = -infinity;
  Total weighted;
  Total weights;

  FD_INLINE void add(double value, double weight) {
    widen(value, value);
    weighted.add(value * weight);
    weights.add(weight);
  }

  /// With weight 1, among values that all have that.
  FD_INLINE void add(double value) {
    widen(value, value);
    weighted.add(value);
    weights.high += 1;
  }

  FD_INLINE void merge(const Moments& other) {
    widen(other.min, other.max);
    weighted.merge(other.weighted);
    weights.merge(other.weights);
  }

  double sum() const { return weighted.value(); }
  double weight() const { return weights.value(); }

  /// Rounding can put the quotient just outside the range.
  double mean() const { return std::min(std::max(sum() / weight(), min), max); }

 private:
  FD_INLINE void widen(double low, double high) {
    min = low < min ? low : min;
    max = high > max ? high : max;
  }
};

/// The stored values of a grid that is all solid, each with weight 1.
template <class Real>
struct MeasureEveryCell {
  static constexpr bool is_short = true;
  using Result = Moments;
  Layout layout;
  const Real* field;

  FD_INLINE void operator()(const Cell& cell, Moments& moments) const {
    moments.add(field[layout.index(cell)]);
  }
};

/// The stored values in a few consecutive parts. Weights are volumes, or 1 on a uniform grid.
struct MeasureParts {
  static constexpr bool is_short = true;
  static constexpr int count = 4;

  struct Result {
    std::array<Moments, count> parts;

    FD_INLINE void merge(const Result& other) {
      for (int i = 0; i < count; ++i) parts[i].merge(other.parts[i]);
    }
  };

  BodyView body;
  FieldView field;
  int first_part;
  int used;  ///< Of the `count`.

  FD_INLINE void operator()(const Cell& cell, Result& result) const {
    const Index index = body.index(cell);
    const int slot = body.cells.part(index) - first_part;
    const double value = field.stored(index);
    const auto add_to = [&](Moments& part) {
      body.grid.uniform_volume > 0 ? part.add(value) : part.add(value, body.grid.volume(cell));
    };
#ifdef __CUDA_ARCH__
    FD_UNROLL
    for (int i = 0; i < count; ++i) {
      if (i == used) break;
      if (slot == i) add_to(result.parts[i]);
    }
#else
    if (slot >= 0 && slot < count) add_to(result.parts[slot]);
#endif
  }
};

/// The stored values in a region, weighted by the volume that it holds of each cell.
struct MeasureRegion {
  using Result = Moments;
  BodyView body;
  Coverage region;
  FieldView field;

  FD_INLINE void operator()(const Cell& cell, Moments& moments) const {
    const double share = region.share(body, cell);
    if (share > 0) moments.add(field.stored(body.index(cell)), share * body.grid.volume(cell));
  }
};

/// The heat that would have to move, counted at both ends, to level the state at `level`.
struct MeasureUnevenness {
  static constexpr bool is_short = true;
  using Result = Sum;
  BodyView body;
  FieldView state;
  double level;

  FD_INLINE void operator()(const Cell& cell, Sum& sum) const {
    const Index index = body.index(cell);
    sum.value += body.material(index).base_capacity * body.grid.volume(cell) *
                 std::fabs(state.stored(index) - level);
  }
};

struct FindNonFinite {
  static constexpr bool is_short = true;
  struct Result {
    Index index = std::numeric_limits<Index>::max();
    Cell cell{};

    FD_INLINE void merge(const Result& other) {
      if (other.index < index) *this = other;
    }

    std::optional<Cell> found() const {
      return index < std::numeric_limits<Index>::max() ? std::optional(cell) : std::nullopt;
    }
  };

  BodyView body;
  FieldView field;

  FD_INLINE void operator()(const Cell& cell, Result& first) const {
    const Index index = body.index(cell);
    if (body.cells.is_solid(index) && !std::isfinite(field.stored(index)))
      first.merge({index, cell});
  }
};

/// Runs over a patch's faces.
struct MeasureSurface {
  struct Result {
    Moments surface;  ///< Weighted by true area.
    Total heat_flow;
    double gross_flow = 0;

    FD_INLINE void merge(const Result& other) {
      surface.merge(other.surface);
      heat_flow.merge(other.heat_flow);
      gross_flow += other.gross_flow;
    }
  };

  BodyView body;
  PatchView patch;
  FieldView temperature;

  FD_INLINE void operator()(const Cell& position, Result& result) const {
    const SurfaceFace& face = patch.faces[position[0]];
    const auto state = body.solve_face(patch.law, face, temperature.value(body.index(face.cell)));
    const double area = body.grid.face_area(axis_of(face.side), face.cell);
    result.surface.add(state.surface, area * face.share());
    result.heat_flow.add(state.inflow * area);
    result.gross_flow += std::fabs(state.inflow) * area;
  }
};

/// The extent of what is at least half molten: along `heading` in the x-y plane, across it, and
/// along z. The pool's edge is interpolated between cell centres.
struct MeasureMeltPool {
  struct Result {
    std::array<Moments, 3> extent;

    FD_INLINE void merge(const Result& other) {
      for (int i = 0; i < 3; ++i) extent[i].merge(other.extent[i]);
    }
  };

  BodyView body;
  FieldView state;
  std::array<double, 2> heading;

  FD_INLINE void operator()(const Cell& cell, Result& result) const {
    const Index index = body.index(cell);
    const double excess = state.value(index) - body.material(index).half_molten_state;
    if (!(excess >= 0)) return;
    for (int side = 0; side < side_count; ++side) {
      const int axis = axis_of(side);
      double reach = body.grid.width(axis, cell) / 2;
      const Cell other = body.grid.layout.neighbour(cell, side);
      const Index beside = body.index(other);
      if (body.is_joined(cell, side) && body.cells.material(beside) == body.cells.material(index)) {
        const double drop = state.value(index) - state.value(beside);
        if (drop > excess) reach = (reach + body.grid.width(axis, other) / 2) * excess / drop;
      }
      Point edge{body.grid.centre(0, cell), body.grid.centre(1, cell), body.grid.centre(2, cell)};
      edge[axis] += is_upper(side) ? reach : -reach;
      result.extent[0].add(edge[0] * heading[0] + edge[1] * heading[1]);
      result.extent[1].add(edge[1] * heading[0] - edge[0] * heading[1]);
      result.extent[2].add(edge[2]);
    }
  }
};

}  // namespace fdsolve

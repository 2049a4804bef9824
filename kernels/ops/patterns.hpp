#pragma once

#include "kernels/ops/measure.hpp"

// Distances, slices and the lines of a correlation.

namespace fdsolve {

/// Between two points. Along a periodic axis, the shorter way round.
FD_INLINE double squared_distance(const GridView& grid, const Point& from, const Point& to) {
  double sum = 0;
  FD_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    double gap = to[axis] - from[axis];
    if (grid.is_periodic[axis]) gap = std::remainder(gap, grid.length(axis));
    sum += gap * gap;
  }
  return sum;
}

/// Writes each cell's distance from a point, and measures those of the cells that count.
struct WriteDistance {
  using Result = Moments;
  BodyView body;
  Coverage region;
  FieldView values;
  double above;  ///< As stored.
  Point centre;
  FieldView to;

  FD_INLINE void operator()(const Cell& cell, Moments& range) const {
    const Index index = body.index(cell);
    const Point place{body.grid.centre(0, cell), body.grid.centre(1, cell),
                      body.grid.centre(2, cell)};
    const double distance = to.rounded(std::sqrt(squared_distance(body.grid, centre, place)));
    to.store(index, distance);
    if (region.share(body, cell) > 0 && values.stored(index) > above) range.add(distance);
  }
};

/// Runs over a list of cells.
struct PickCells {
  BodyView body;
  FieldView field;
  const Index* indices;
  float* values;    ///< Not numbers in voids.
  Kind* materials;  ///< Null if they are not wanted.

  FD_INLINE void operator()(const Cell& position) const {
    const Index index = indices[position[0]];
    values[position[0]] =
        static_cast<float>(body.cells.is_solid(index) ? field.value(index) : not_a_number);
    if (materials != nullptr)
      materials[position[0]] = static_cast<Kind>(body.cells.material(index));
  }
};

/// What is correlated: a field in some parts, or without a field 1 there and 0 elsewhere.
struct Signal {
  PartSet parts;
  FieldView field;
  double mean;  ///< As stored.

  FD_INLINE double at(const BodyView& body, Index index) const {
    const bool is_inside = parts.contains(body.cells.part(index));
    if (field.data == nullptr) return (is_inside ? 1 : 0) - mean;
    return is_inside ? field.stored(index) - mean : 0;
  }
};

/// Lays out the lines of `slab` along an axis, `length` apart. Returns the signal's squares.
struct LayOutLines {
  using Result = Sum;
  BodyView body;
  Signal signal;
  Box slab;
  int axis;
  int length;
  double* lines;

  FD_INLINE void operator()(const Cell& cell, Sum& squares) const {
    const int x = cell[0] - slab.low[0];
    const int y = cell[1] - slab.low[1];
    const int z = cell[2] - slab.low[2];
    const Index line =
        axis == 0 ? Index{z} * slab.size(1) + y : Index{axis == 1 ? z : y} * slab.size(0) + x;
    const double value = signal.at(body, body.index(cell));
    lines[line * length + (axis == 0 ? x : axis == 1 ? y : z)] = value;
    squares.value += value * value;
  }
};

struct alignas(16) Complex {
  double real;
  double imaginary;
};

/// Multiplies each line's second spectrum by the conjugate of its first. It runs over frequencies
/// and groups of lines, and adds to each group's sum.
struct MultiplySpectra {
  static constexpr int groups = 256;

  const Complex* first;
  const Complex* second;
  int frequencies;
  Index lines;
  Complex* sums;

  FD_INLINE void operator()(const Cell& place) const {
    Complex& total = sums[Index{place[1]} * frequencies + place[0]];
    Complex sum = total;
    for (Index line = place[1]; line < lines; line += groups) {
      const Complex a = first[line * frequencies + place[0]];
      const Complex b = second[line * frequencies + place[0]];
      sum.real += a.real * b.real + a.imaginary * b.imaginary;
      sum.imaginary += a.real * b.imaginary - a.imaginary * b.real;
    }
    total = sum;
  }
};

}  // namespace fdsolve

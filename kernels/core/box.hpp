#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "kernels/core/portability.hpp"

namespace fdsolve {

/// Counts cells and addresses them in memory. Only a position along one axis fits in an int.
using Index = std::int64_t;
using Cell = std::array<int, 3>;
using Point = std::array<double, 3>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The sides of a cell or of the grid are numbered x_min, x_max, y_min, y_max, z_min, z_max.
constexpr int side_count = 6;
constexpr unsigned all_sides = 0x3f;
FD_INLINE constexpr int axis_of(int side) { return side / 2; }
FD_INLINE constexpr bool is_upper(int side) { return side % 2 == 1; }
FD_INLINE constexpr bool has_side(unsigned sides, int side) { return (sides >> side & 1U) != 0; }

template <class T>
FD_INLINE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
FD_INLINE constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

/// The cells from `low` up to, but without, `high`.
struct Box {
  Cell low{};
  Cell high{};

  FD_INLINE static Box around(const Cell& cell) {
    return {cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}};
  }

  /// For loops over a list.
  FD_INLINE static Box line(int count) { return {{}, {count, 1, 1}}; }

  FD_INLINE int size(int axis) const { return std::max(high[axis] - low[axis], 0); }
  FD_INLINE Index count() const { return Index{size(0)} * size(1) * size(2); }
  FD_INLINE bool empty() const { return size(0) == 0 || size(1) == 0 || size(2) == 0; }

  FD_INLINE bool contains(const Cell& cell) const {
    return cell[0] >= low[0] && cell[0] < high[0] && cell[1] >= low[1] && cell[1] < high[1] &&
           cell[2] >= low[2] && cell[2] < high[2];
  }

  /// The outermost layer of cells on one side.
  Box layer(int side) const {
    Box slab = *this;
    const int axis = axis_of(side);
    slab.low[axis] = is_upper(side) ? high[axis] - 1 : low[axis];
    slab.high[axis] = slab.low[axis] + 1;
    return slab;
  }

  FD_INLINE Box intersection(const Box& other) const {
    Box common;
    for (int axis = 0; axis < 3; ++axis) {
      common.low[axis] = std::max(low[axis], other.low[axis]);
      common.high[axis] = std::min(high[axis], other.high[axis]);
    }
    return common;
  }

  FD_INLINE Box shifted(int axis, int by) const {
    Box moved = *this;
    moved.low[axis] += by;
    moved.high[axis] += by;
    return moved;
  }

  /// The same box with other ends along one axis.
  Box between(int axis, int first, int end) const {
    Box slab = *this;
    slab.low[axis] = first;
    slab.high[axis] = end;
    return slab;
  }

  /// The smallest box that holds both.
  FD_INLINE Box hull(const Box& other) const {
    if (empty()) return other;
    if (other.empty()) return *this;
    Box both;
    for (int axis = 0; axis < 3; ++axis) {
      both.low[axis] = std::min(low[axis], other.low[axis]);
      both.high[axis] = std::max(high[axis], other.high[axis]);
    }
    return both;
  }

  bool operator==(const Box&) const = default;
};

}  // namespace fdsolve

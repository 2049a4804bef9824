#pragma once

#include "kernels/physics/body_view.hpp"

namespace fdsolve {

struct PartSet {
  std::array<std::uint32_t, kind_limit / 32> words{};

  void insert(int part) { words[part / 32] |= 1U << (part % 32); }
  FD_INLINE bool contains(int part) const { return (words[part / 32] >> (part % 32) & 1U) != 0; }
  bool operator==(const PartSet&) const = default;
};

/// How much of each cell a region holds.
struct Coverage {
  Box box;
  PartSet parts;
  /// The share of the box's outermost layer of cells on each side.
  std::array<double, side_count> outer_share{1, 1, 1, 1, 1, 1};
  const double* shares = nullptr;  ///< One for each cell of the box, or null.

  /// For a cell of the box.
  FD_INLINE double share(const Cell& cell, int part) const {
    if (!parts.contains(part)) return 0;
    double held = 1;
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[axis] == box.low[axis]) held *= outer_share[2 * axis];
      if (cell[axis] == box.high[axis] - 1) held *= outer_share[2 * axis + 1];
    }
    return shares != nullptr ? held * shares[position(cell)] : held;
  }

  FD_INLINE double share(const BodyView& body, const Cell& cell) const {
    return share(cell, body.cells.part(body.index(cell)));
  }

  /// A cell's place in an array over the box.
  FD_INLINE Index position(const Cell& cell) const {
    return (Index{cell[2] - box.low[2]} * box.size(1) + (cell[1] - box.low[1])) * box.size(0) +
           (cell[0] - box.low[0]);
  }
};

}  // namespace fdsolve

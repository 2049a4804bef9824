#pragma once

#include "kernels/core/box.hpp"

namespace fdsolve {

/// Where the cells of a grid lie in memory and who their neighbours are. Every per-cell array
/// shares one layout: x runs fastest, and rows are padded so that each starts on a multiple of
/// four.
struct Layout {
  Cell cells{};
  std::array<bool, 3> periodic{};
  int pitch = 0;

  /// Long rows start on a 32-byte memory sector in single precision too.
  static Layout padded(const Cell& cells, const std::array<bool, 3>& periodic) {
    return {cells, periodic, round_up(cells[0], cells[0] >= 128 ? 8 : 4)};
  }

  FD_INLINE Box box() const { return {{}, cells}; }
  FD_INLINE Index plane() const { return Index{pitch} * cells[1]; }
  FD_INLINE Index size() const { return plane() * cells[2]; }

  FD_INLINE Index index(const Cell& cell) const {
    return (Index{cell[2]} * cells[1] + cell[1]) * pitch + cell[0];
  }

  /// Brings any position into the grid: periodic axes wrap, the others stop at the face.
  FD_INLINE int fold(int axis, int position) const {
    const int count = cells[axis];
    if (position >= 0 && position < count) return position;
    if (periodic[axis]) return (position % count + count) % count;
    return position < 0 ? 0 : count - 1;
  }

  /// The same without a division, for a position at most one cell outside.
  FD_INLINE int fold_near(int axis, int position) const {
    const int last = cells[axis] - 1;
    const int before_first = periodic[axis] ? last : 0;
    const int inside = position > last ? last - before_first : position;
    return position < 0 ? before_first : inside;
  }

  /// On how many sides along an axis the pieces of a box have other cells beside them, at most.
  int open_sides(const Box& part, int axis, int pieces) const {
    const int cuts = (part.low[axis] > 0 ? 1 : 0) + (part.high[axis] < cells[axis] ? 1 : 0);
    return periodic[axis] ? 2 : std::min(pieces - 1 + cuts, 2);
  }

  FD_INLINE bool outside(int axis, int position) const {
    return !periodic[axis] && (position < 0 || position >= cells[axis]);
  }

  /// The sides along one axis on which a cell at `position` touches a face of the grid.
  FD_INLINE unsigned faces(int axis, int position) const {
    if (periodic[axis]) return 0;
    return ((position == 0 ? 1U : 0U) | (position == cells[axis] - 1 ? 2U : 0U)) << (2 * axis);
  }

  FD_INLINE unsigned faces(const Cell& cell) const {
    return faces(0, cell[0]) | faces(1, cell[1]) | faces(2, cell[2]);
  }

  /// The cell across `side`; at a face of the grid, the cell itself.
  FD_INLINE Cell neighbour(const Cell& cell, int side) const {
    Cell beside = cell;
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == axis_of(side))
        beside[axis] = fold_near(axis, cell[axis] + (is_upper(side) ? 1 : -1));
    }
    return beside;
  }
};

}  // namespace fdsolve

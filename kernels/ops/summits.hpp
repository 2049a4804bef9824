#pragma once

#include "kernels/linear/clusters.hpp"
#include "kernels/ops/patterns.hpp"

// Local maxima. A summit is a connected set of cells of one value, without a higher cell among the
// 26 around any of them.

namespace fdsolve {

struct Summit {
  double value;
  Cell first;
  /// From the first cell, in cells: to a parabola's top, or summed over the cells of a plateau.
  Point lean;
  std::array<unsigned long long, 3> offsets;
  unsigned long long cells;
};

FD_INLINE void add_atomically(unsigned long long& sum, long long value) {
#ifdef __CUDA_ARCH__
  atomicAdd(&sum, static_cast<unsigned long long>(value));
#else
  std::atomic_ref(sum).fetch_add(value);
#endif
}

struct FindSummits {
  /// `numbers` is summed up after `vet`.
  enum class Stage : std::uint8_t { sow, join, count, vet, describe, measure };

  BodyView body;
  FieldView field;
  double above;   ///< As stored.
  Forest forest;  ///< -1 for a cell that is in no summit.
  int* numbers;
  Summit* summits;
  Stage stage;

  FD_INLINE void operator()(const Cell& cell) const {
    const auto own = static_cast<int>(body.index(cell));
    if (stage == Stage::sow) {
      const double value = field.stored(own);
      const bool is_top = body.cells.is_solid(own) && value > above &&
                          !any_around(cell, [&](int other) { return field.stored(other) > value; });
      forest.parents[own] = is_top ? own : -1;
    } else if (forest.parent(own) >= 0) {
      visit_top(cell, own);
    }
  }

 private:
  FD_INLINE void visit_top(const Cell& cell, int own) const {
    const double value = field.stored(own);
    if (stage == Stage::join || stage == Stage::vet) {
      any_around(cell, [&](int other) {
        if (field.stored(other) != value) return false;
        const bool is_top = forest.parent(other) >= 0;
        if (stage == Stage::join && is_top && other < own) forest.join(own, other);
        // A level shelf on a slope.
        if (stage == Stage::vet && !is_top) numbers[forest.root(own)] = 0;
        return false;
      });
      return;
    }
    const int root = forest.root(own);
    if (stage == Stage::count) {
      numbers[own] = root == own ? 1 : 0;
    } else if (numbers[root + 1] > numbers[root]) {
      Summit& summit = summits[numbers[root]];
      if (stage == Stage::describe && root == own)
        summit = {field.value(own), cell, lean(cell, value), {}, 1};
      if (stage == Stage::measure && root != own) add_to_plateau(summit, cell);
    }
  }

  FD_INLINE void add_to_plateau(Summit& summit, const Cell& cell) const {
    const Layout& layout = body.grid.layout;
    for (int axis = 0; axis < 3; ++axis) {
      const int offset = cell[axis] - summit.first[axis];
      const int turns = layout.periodic[axis] ? 2 * offset / (layout.cells[axis] + 1) : 0;
      add_atomically(summit.offsets[axis], offset - turns * layout.cells[axis]);
    }
    add_atomically(summit.cells, 1);
  }

  FD_INLINE Point lean(const Cell& cell, double value) const {
    Point lean{};
    for (int axis = 0; axis < 3; ++axis) {
      if (!body.is_joined(cell, 2 * axis) || !body.is_joined(cell, 2 * axis + 1)) continue;
      const auto drop = [&](int side) {
        return value - field.stored(body.index(body.grid.layout.neighbour(cell, side)));
      };
      const double below = drop(2 * axis);
      const double beyond = drop(2 * axis + 1);
      if (below + beyond > 0) lean[axis] = (below - beyond) / (2 * (below + beyond));
    }
    return lean;
  }

  /// Over the solid cells around one, which may include that one.
  template <class Test>
  FD_INLINE bool any_around(const Cell& cell, const Test& test) const {
    const Layout& layout = body.grid.layout;
    for (int turn = 0; turn < 27; ++turn) {
      const Index other = layout.index({layout.fold_near(0, cell[0] + turn % 3 - 1),
                                        layout.fold_near(1, cell[1] + turn / 3 % 3 - 1),
                                        layout.fold_near(2, cell[2] + turn / 9 - 1)});
      if (body.cells.is_solid(other) && test(static_cast<int>(other))) return true;
    }
    return false;
  }
};

/// Runs over the matrix of two lists of points, a tile of it to each group of threads.
struct MeasureTravel {
  GridView grid;
  const Point* now;
  int count;
  const Point* before;
  double* squares;

  FD_INLINE void operator()(const Cell& pair) const {
    squares[Index{pair[1]} * count + pair[0]] =
        squared_distance(grid, before[pair[1]], now[pair[0]]);
  }
};

}  // namespace fdsolve

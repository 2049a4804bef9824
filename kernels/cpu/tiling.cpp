#include "kernels/cpu/tiling.hpp"

#include <unistd.h>

#include <cmath>

namespace fdsolve::cpu {
namespace {

// In units of one cell's update.
constexpr double memory_cost = 2.5;  ///< Bringing a cell in from memory and taking it back.
constexpr double row_cost = 60;      ///< Starting a row on its way.
constexpr double thread_start_cost = 6000;

/// On AMD's processors, and on those with a small L2 cache, the L3 is nearly as fast. Larger tiles
/// win there.
double scratch_bytes() {
  const long level_two = sysconf(_SC_LEVEL2_CACHE_SIZE);
  const bool stays_in_l2 = level_two >= 1L << 20 && !__builtin_cpu_is("amd");
  return static_cast<double>(stays_in_l2 ? level_two : 4L << 20);
}

/// Counts of pieces worth trying on an axis: every small one, then ever fewer.
std::vector<int> piece_counts(int cells) {
  std::vector<int> counts;
  for (int count = 1; count <= cells; count += 1 + count / 8) counts.push_back(count);
  return counts;
}

/// The longest of `pieces` pieces of an axis with its halos.
double span(const Layout& layout, const Box& box, int axis, int pieces, double halo) {
  return divide_up(box.size(axis), pieces) + layout.open_sides(box, axis, pieces) * halo;
}

std::vector<Box> cut(const Box& box, const Cell& pieces) {
  std::vector<Box> tiles;
  Cell piece{};
  for (piece[2] = 0; piece[2] < pieces[2]; ++piece[2]) {
    for (piece[1] = 0; piece[1] < pieces[1]; ++piece[1]) {
      for (piece[0] = 0; piece[0] < pieces[0]; ++piece[0]) {
        Box& tile = tiles.emplace_back();
        for (int axis = 0; axis < 3; ++axis) {
          const Index cells = box.size(axis);
          tile.low[axis] = box.low[axis] + static_cast<int>(cells * piece[axis] / pieces[axis]);
          tile.high[axis] =
              box.low[axis] + static_cast<int>(cells * (piece[axis] + 1) / pieces[axis]);
        }
      }
    }
  }
  return tiles;
}

}  // namespace

Tiling plan_tiles(const Layout& layout, const Box& box, int depth, std::size_t cell_bytes) {
  const double cache = scratch_bytes();
  const double largest_plane = cache / static_cast<double>(cell_bytes);
  const int threads = omp_get_max_threads();
  Cell best{1, 1, 1};
  double least = infinity;
  for (const int along_x : piece_counts(box.size(0))) {
    const double width = span(layout, box, 0, along_x, depth) + 2;
    for (const int along_y : piece_counts(box.size(1))) {
      const double rows = span(layout, box, 1, along_y, depth);
      if (width * (rows + 2) > largest_plane) continue;
      for (const int along_z : piece_counts(std::min(box.size(2), 4 * threads))) {
        const double shrunk = (depth - 1) / 2.0;
        const double updates = depth * width * span(layout, box, 1, along_y, shrunk) *
                               span(layout, box, 2, along_z, shrunk);
        const double traffic =
            (width * memory_cost + row_cost) * rows * span(layout, box, 2, along_z, depth);
        const double tiles = 1.0 * along_x * along_y * along_z;
        const double cost =
            std::ceil(tiles / threads) * (updates + traffic) + (tiles > 1 ? thread_start_cost : 0);
        if (cost >= least) continue;
        least = cost;
        best = {along_x, along_y, along_z};
      }
    }
  }
  return {cut(box, best), least / depth};
}

}  // namespace fdsolve::cpu

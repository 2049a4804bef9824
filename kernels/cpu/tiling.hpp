#pragma once

#include <omp.h>

#include <vector>

#include "kernels/core/layout.hpp"
#include "kernels/core/tally.hpp"

namespace fdsolve::cpu {

/// Tiles for passes of `depth` steps, and the work that they take per stored cell and step.
struct Tiling {
  std::vector<Box> tiles;
  double cost;
};

/// `cell_bytes` is the scratch memory that one cell of a window's plane takes over all planes.
Tiling plan_tiles(const Layout& layout, const Box& box, int depth, std::size_t cell_bytes);

/// Runs `inflow = work(tile, thread)` for every tile, and tallies the results in order.
template <class Work>
void share_tiles(const std::vector<Box>& tiles, Tally& inflow, const Work& work) {
  const auto count = static_cast<Index>(tiles.size());
  Sum* slots = inflow.slots(count);
  if (count == 1) {
    slots->value += work(tiles[0], 0);
    return;
  }
#pragma omp parallel for schedule(dynamic)
  for (Index tile = 0; tile < count; ++tile) {
    slots[tile].value += work(tiles[tile], omp_get_thread_num());
  }
}

}  // namespace fdsolve::cpu

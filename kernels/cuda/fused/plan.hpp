#pragma once

#include <optional>

#include "kernels/core/layout.hpp"

namespace fdsolve::cuda {

/// One compiled form of the fused kernel. A block of `lanes_x` by `lanes_y` threads advances its
/// tile by `depth` steps; a thread holds `rows` rows of one 16-byte vector each.
struct FusedShape {
  int depth;
  int lanes_x;
  int lanes_y;
  int rows;
  int blocks_per_processor = 1;
  int largest_cluster = 1;
  int stages = 3;  ///< Planes on their way from memory at once.

  FD_INLINE constexpr int threads() const { return lanes_x * lanes_y; }
  FD_INLINE constexpr int rim_slots() const { return threads() + 2 * lanes_x; }
  FD_INLINE constexpr int rim_packs() const { return depth * 2 * rim_slots() + 1; }
  FD_INLINE constexpr int staged_packs() const { return stages * rows * threads(); }
  FD_INLINE constexpr int shared_bytes() const { return 16 * (staged_packs() + 2 * rim_packs()); }
};

/// Overlapping tiles along one axis. Each step spoils one more cell at a tile's ends, except
/// where the end is a face of the grid.
struct Tiling {
  int cells;
  int size;
  int halo;
  int lead;  ///< How far before the grid the first tile starts.
  int count;
  int last_shift = 0;  ///< How far the last tile is drawn back.

  /// A thread holds `patch` cells of the axis, and no patch lies across position 0.
  Tiling(const Layout& layout, int axis, int tile_size, int halo_size, int patch)
      : cells(layout.cells[axis]),
        size(tile_size),
        halo(halo_size),
        lead(layout.periodic[axis] ? round_up(halo, patch) : 0),
        count(std::max(
            1, divide_up(cells + lead - (layout.periodic[axis] ? 1 : 2) * halo, stride()))) {}

  /// Makes the upper face fall between two patches of `patch` cells. If the faces cannot share a
  /// tile there are two, and each must keep `halo` cells from the other's face.
  bool align_upper_face(int patch) {
    if (count == 1 && cells % patch == 0) return true;
    count = std::max(count, 2);
    const int start = std::min((count - 1) * stride(), cells - 2 * halo);
    last_shift = (count - 1) * stride() - (cells - round_up(cells - start, patch));
    return origin(count - 1) >= 0;
  }

  /// How many tiles store only cells before a position.
  int tiles_before(int position) const {
    int tile = 0;
    while (tile < count && start(tile + 1) <= position) ++tile;
    return tile;
  }

  FD_INLINE int stride() const { return size - 2 * halo; }

  FD_INLINE int origin(int tile) const {
    return tile * stride() - lead - (tile + 1 == count ? last_shift : 0);
  }

  /// The first cell that `tile` stores.
  FD_INLINE int start(int tile) const {
    if (tile == 0 || tile == count) return tile == 0 ? 0 : cells;
    return origin(tile) + halo;
  }

  FD_INLINE bool owns(int tile, int position) const {
    return position >= start(tile) && position < start(tile + 1);
  }
};

/// The planes that each block of a tile stores. Blocks start in order, so short runs after the long
/// ones fill the multiprocessors that would be idle at the end.
struct Runs {
  int long_count;
  int long_planes;
  int short_count;
  int short_planes;

  int count() const { return long_count + short_count; }

  FD_INLINE int start(int run) const {
    return std::min(run, long_count) * long_planes + std::max(run - long_count, 0) * short_planes;
  }
};

/// How one launch covers the grid.
struct FusedPlan {
  /// CUDA's limit along y and z.
  static constexpr int most_blocks_across = 65535;

  Layout layout;
  Box box;
  unsigned plane_size;
  int lowest_plane;  ///< The z faces; far away if z is periodic.
  int plane_limit;
  Tiling x;
  Tiling y;
  int cluster_size;  ///< Blocks to a tile.
  Runs runs;
  int first_tile_y = 0;  ///< Of those that store rows of the box.
  int tiles_y = 0;

  /// The plan with one run of planes, if the shape can tile this grid.
  static std::optional<FusedPlan> make(const Layout& layout, const Box& box,
                                       const FusedShape& shape, int width, int cluster_size) {
    const int tile_rows = cluster_size * shape.lanes_y * shape.rows;
    if (layout.plane() > std::numeric_limits<int>::max() ||
        tile_rows < 2 * shape.depth + round_up(shape.depth, shape.rows)) {
      return std::nullopt;
    }
    FusedPlan plan{
        layout,
        box,
        static_cast<unsigned>(layout.plane()),
        layout.periodic[2] ? -(1 << 30) : 0,
        layout.periodic[2] ? 1 << 30 : layout.cells[2],
        Tiling(layout, 0, shape.lanes_x * width, round_up(shape.depth, width / 2), width),
        Tiling(layout, 1, tile_rows, shape.depth, shape.rows),
        cluster_size,
        {1, box.size(2), 0, 0}};
    if (!layout.periodic[1] && !plan.y.align_upper_face(shape.rows)) return std::nullopt;
    plan.first_tile_y = plan.y.tiles_before(box.low[1]);
    plan.tiles_y = plan.y.tiles_before(box.high[1] - 1) + 1 - plan.first_tile_y;
    return plan.tiles_y * cluster_size <= most_blocks_across ? std::optional(plan) : std::nullopt;
  }

  Index tiles() const { return Index{x.count} * tiles_y; }
  Index clusters() const { return tiles() * runs.count(); }
  Index blocks() const { return clusters() * cluster_size; }
};

}  // namespace fdsolve::cuda

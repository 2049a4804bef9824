#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/physics/neighbourhood.hpp"

// One pass of any seven-point stencil. A block takes a tile through a few planes. Each thread loads
// its own cells of all of them at once, into a queue of registers along z, and shows them to its
// neighbours in shared memory. Blocks are short-lived and start in memory order, so that their
// halos meet in the L2 cache. All sizes are constants, which keeps the addressing out of the loop.

namespace fdsolve::cuda {

constexpr int tile_threads = 256;
constexpr int tile_planes = 4;

/// Threads along x. Narrow tiles serve grids that would leave wide ones half empty.
constexpr int wide_lanes = 32;
constexpr int narrow_lanes = 8;

/// Divides 32-bit numbers by a multiplication.
struct Divisor {
  unsigned value;
  std::uint64_t inverse;

  explicit Divisor(unsigned by) : value(by), inverse((std::uint64_t{1} << 63) / by + 1) {}

  FD_DEVICE unsigned quotient(unsigned number) const {
    return static_cast<unsigned>(__umul64hi(std::uint64_t{number} * 2, inverse));
  }
};

/// How a box of whole rows is cut into tiles.
struct TilePlan {
  Layout layout;
  Box box;
  Index plane_size;
  bool is_wide;
  Divisor tiles_x;
  Divisor tiles_y;

  TilePlan(const Layout& grid, const Box& rows, int width)
      : layout(grid),
        box(rows),
        plane_size(grid.plane()),
        is_wide(4 * round_up(grid.cells[0], wide_lanes * width) <=
                    5 * round_up(grid.cells[0], narrow_lanes * width) ||
                box.size(1) <= 8),
        tiles_x(divide_up(grid.cells[0], (is_wide ? wide_lanes : narrow_lanes) * width)),
        tiles_y(divide_up(box.size(1), tile_threads / (is_wide ? wide_lanes : narrow_lanes))) {}

  Index blocks() const {
    return Index{tiles_x.value} * tiles_y.value * divide_up(box.size(2), tile_planes);
  }
};

/// A thread's cells in one row. Kinds stay in one word: taking it apart would wait for its load.
template <class T, int Width>
struct TileCells : Pack<T, Width> {
  FD_DEVICE T operator[](int i) const { return this->at[i]; }
};

template <int Width>
struct TileCells<Kind, Width> {
  std::conditional_t<Width == 2, std::uint16_t, std::uint32_t> word;

  FD_DEVICE Kind operator[](int i) const { return word >> (8 * i) & 0xff; }
};

/// What one thread brings of an array: its own cells from the plane below the tile to the plane
/// above, and its share of the halo.
template <class T, int Width>
struct TileLoad {
  std::array<TileCells<T, Width>, tile_planes + 2> queue;
  TileCells<T, Width> halo_row;
  T halo_cell;

  template <class Function>
  FD_DEVICE TileLoad map(const Function& function) const {
    TileLoad mapped;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
#pragma unroll
      for (int turn = 0; turn < tile_planes + 2; ++turn)
        mapped.queue[turn].at[i] = function(queue[turn][i]);
      mapped.halo_row.at[i] = function(halo_row[i]);
    }
    mapped.halo_cell = function(halo_cell);
    return mapped;
  }
};

/// A thread's place in its tile.
template <int Width, int Lanes>
class TileSeat {
 public:
  static constexpr int rows = tile_threads / Lanes;
  /// A row's east halo and the next row's west halo share a slot.
  static constexpr int row_slots = Lanes + 1;
  static constexpr int plane_slots = row_slots * (rows + 2);
  static_assert(2 * tile_planes * std::max(Lanes, rows) <= tile_threads);

  /// A tile of one array in shared memory.
  template <class T>
  using Shown = std::array<TileCells<T, Width>, tile_planes * plane_slots>;

  int x;
  int y;
  int first_plane;
  int planes;
  int cells;         ///< How many of the thread's cells in a plane are in the grid.
  int loaded_cells;  ///< Cells from this one on are padding in what it loads.
  Index corner;      ///< The tile's first cell.

  FD_DEVICE explicit TileSeat(const TilePlan& plan) : plan_(plan) {
    const Layout& layout = plan.layout;
    const int lane = static_cast<int>(threadIdx.x % Lanes);
    const int row = static_cast<int>(threadIdx.x / Lanes);
    const unsigned tile_row = plan.tiles_x.quotient(blockIdx.x);
    const unsigned layer = plan.tiles_y.quotient(tile_row);
    const int tile_x = static_cast<int>(blockIdx.x - tile_row * plan.tiles_x.value) * Lanes * Width;
    const int tile_y =
        plan.box.low[1] + static_cast<int>(tile_row - layer * plan.tiles_y.value) * rows;
    x = tile_x + lane * Width;
    y = tile_y + row;
    first_plane = plan.box.low[2] + static_cast<int>(layer) * tile_planes;
    planes = std::min(int{tile_planes}, plan.box.high[2] - first_plane);
    cells = y < plan.box.high[1] ? std::clamp(layout.cells[0] - x, 0, Width) : 0;
    slot_ = slot(0, row, lane);
    below_ = layout.fold_near(2, first_plane - 1) - first_plane;
    above_ = layout.fold_near(2, first_plane + planes) - first_plane;

    // The halo lies around the part of the tile that is in the grid. Threads without a share of it
    // load a cell that another needs anyway.
    const int columns = std::min(Lanes * Width, layout.cells[0] - tile_x);
    const int used_rows = std::min(int{rows}, plan.box.high[1] - tile_y);
    const auto start = [&](int plane, int at_y) {
      return (first_plane + plane) * plan.plane_size + Index{at_y} * layout.pitch;
    };
    corner = start(0, tile_y) + tile_x;
    own_ = start(0, std::min(y, layout.cells[1] - 1)) + (x < layout.cells[0] ? x : tile_x);
    loaded_cells = layout.cells[0] - (x < layout.cells[0] ? x : tile_x);
    halo_row_ = halo_cell_ = own_;
    if (row / 2 < planes && x < layout.cells[0]) {
      const int beside = row % 2 == 0 ? -1 : used_rows;
      halo_row_slot_ = slot(row / 2, beside, lane);
      halo_row_ = start(row / 2, layout.fold_near(1, tile_y + beside)) + x;
    }
    const int plane = static_cast<int>(threadIdx.x / (2 * rows));
    const int its_row = static_cast<int>(threadIdx.x / 2 % rows);
    if (plane < planes && its_row < used_rows) {
      const bool is_west = threadIdx.x % 2 == 0;
      halo_cell_place_ =
          slot(plane, its_row, 0) * Width + (is_west ? -1 : round_up(columns, Width));
      halo_cell_ =
          start(plane, tile_y + its_row) + layout.fold_near(0, tile_x + (is_west ? -1 : columns));
    }
  }

  FD_DEVICE bool has_halo_cell() const { return halo_cell_place_ > 0; }

  template <class T>
  FD_DEVICE TileLoad<T, Width> load(const T* data) const {
    const auto cells_at = [&](Index index) {
      return *reinterpret_cast<const TileCells<T, Width>*>(data + index);
    };
    TileLoad<T, Width> loaded;
#pragma unroll
    for (int turn = 0; turn < tile_planes + 2; ++turn) {
      const int shift = turn == 0 ? below_ : turn == 1 || turn <= planes ? turn - 1 : above_;
      loaded.queue[turn] = cells_at(own_ + shift * plan_.plane_size);
    }
    loaded.halo_row = cells_at(halo_row_);
    loaded.halo_cell = has_halo_cell() ? data[halo_cell_] : T{};
    return loaded;
  }

  /// A barrier must follow.
  template <class T>
  FD_DEVICE void show(const TileLoad<T, Width>& loaded, Shown<T>& shown) const {
    if (cells > 0) {  // The slot of a thread past the grid may be the halo's.
#pragma unroll
      for (int plane = 0; plane < tile_planes; ++plane)
        shown[slot_ + plane * plane_slots] = loaded.queue[plane + 1];
    }
    if (halo_row_slot_ > 0) shown[halo_row_slot_] = loaded.halo_row;
    if (has_halo_cell()) reinterpret_cast<T*>(&shown)[halo_cell_place_] = loaded.halo_cell;
  }

  template <class T>
  FD_DEVICE std::array<Neighbourhood<T>, Width> around(int plane, const TileLoad<T, Width>& loaded,
                                                       const Shown<T>& shown) const {
    const TileCells<T, Width>* own = &shown[slot_ + plane * plane_slots];
    const T west = reinterpret_cast<const T*>(own)[-1];
    const T east = reinterpret_cast<const T*>(own)[Width];
    const auto south = own[-row_slots];
    const auto north = own[row_slots];
    const auto& here = loaded.queue[plane + 1];
    std::array<Neighbourhood<T>, Width> all;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      all[i] = {here[i],
                {i > 0 ? here[std::max(i - 1, 0)] : west,
                 i + 1 < Width && i + 1 != cells ? here[std::min(i + 1, Width - 1)] : east,
                 south[i], north[i], loaded.queue[plane][i], loaded.queue[plane + 2][i]}};
    }
    return all;
  }

  /// Calls `visit(plane, index)` for each plane in which the thread has cells, with the index of
  /// the first.
  template <class Visit>
  FD_DEVICE void for_each_plane(const Visit& visit) const {
    if (cells == 0) return;
#pragma unroll
    for (int plane = 0; plane < tile_planes; ++plane) {
      if (plane == 0 || plane < planes) visit(plane, own_ + plane * plan_.plane_size);
    }
  }

 private:
  FD_DEVICE static int slot(int plane, int row, int lane) {
    return plane * plane_slots + (row + 1) * row_slots + lane + 1;
  }

  const TilePlan& plan_;
  Index own_;
  Index halo_row_;
  Index halo_cell_;
  int below_;  ///< From the first plane to those beside the tile.
  int above_;
  int slot_;
  int halo_row_slot_ = 0;
  int halo_cell_place_ = 0;
};

/// A tile of a field and of its kinds. Making it starts the loads.
template <class Real, bool ReadsKinds, int Lanes>
class SiteTile {
 public:
  static constexpr int width = pack_width<Real>;

  FD_DEVICE SiteTile(const TilePlan& plan, const Real* field, const Kind* kinds)
      : layout_(plan.layout), seat_(plan), values_(seat_.load(field)) {
    if constexpr (ReadsKinds) kinds_ = seat_.load(kinds);
  }

  /// After a barrier, calls `visit(plane, sites)` with the thread's sites along x. Those past the
  /// grid are padding: of kind 0, and at no face.
  template <class Visit>
  FD_DEVICE void visit_sites(const Visit& visit) const {
    __shared__ typename Seat::template Shown<Real> shown_values;
    __shared__ typename Seat::template Shown<Kind> shown_kinds;
    seat_.show(values_, shown_values);
    if constexpr (ReadsKinds) seat_.show(kinds_, shown_kinds);
    unsigned faces_xy = 0;  // A byte a cell, with the z faces of a cell in the grid set.
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if (i < seat_.cells)
        faces_xy |= (layout_.faces(0, seat_.x + i) | layout_.faces(1, seat_.y) | 0x30) << (8 * i);
    }
    __syncthreads();
    seat_.for_each_plane([&](int plane, Index first) {
      const int z = seat_.first_plane + plane;
      const unsigned faces = faces_xy & (layout_.faces(2, z) | 0x0f) * 0x01010101;
      const auto values = seat_.around(plane, values_, shown_values);
      std::array<Neighbourhood<Kind>, width> kinds{};
      if constexpr (ReadsKinds) kinds = seat_.around(plane, kinds_, shown_kinds);
      std::array<Site<Real>, width> sites;
#pragma unroll
      for (int i = 0; i < width; ++i) {
        sites[i] = {{seat_.x + i, seat_.y, z},
                    first + i,
                    faces >> (8 * i) & all_sides,
                    values[i],
                    kinds[i]};
      }
      visit(plane, sites);
    });
  }

 private:
  using Seat = TileSeat<width, Lanes>;

  const Layout& layout_;
  Seat seat_;
  TileLoad<Real, width> values_;
  TileLoad<Kind, width> kinds_{};
};

}  // namespace fdsolve::cuda

#pragma once

#include <bit>

#include "kernels/cuda/launch.cuh"
#include "kernels/physics/neighbourhood.hpp"

// One pass of any seven-point stencil. A block marches a tile along z: each thread keeps a queue
// of its own cells in registers, and sees its neighbours' through a tile in shared memory.

namespace fdsolve::cuda {

constexpr int tile_threads = 256;

/// How the planes from `first_plane` to `end_plane` are cut into tiles and runs of planes.
struct TilePlan {
  Layout layout;
  int lanes;  ///< Threads along x.
  int tiles_x;
  int tiles_y;
  int run;
  int first_plane;
  int end_plane;

  TilePlan(const Layout& grid, int width, int first, int end)
      : layout(grid),
        lanes(static_cast<int>(
            std::bit_ceil<unsigned>(std::min(divide_up(grid.cells[0], width), warp_size)))),
        tiles_x(divide_up(grid.cells[0], lanes * width)),
        tiles_y(divide_up(grid.cells[1], tile_threads / lanes)),
        first_plane(first),
        end_plane(end) {
    // Short runs keep neighbouring tiles in step, so that their halos meet in the L2 cache.
    const Index tile_planes = Index{tiles_x} * tiles_y * (end - first);
    run = static_cast<int>(std::clamp<Index>(tile_planes / (8 * card().multiProcessorCount), 1, 16));
  }

  Index blocks() const { return Index{tiles_x} * tiles_y * divide_up(end_plane - first_plane, run); }
};

/// A thread's place in its tile.
template <int Width>
struct TileSeat {
  int x;
  int y;
  int first_plane;
  int end_plane;
  int lanes;
  int cells;  ///< How many of the thread's cells are in the grid.
  /// Whether the neighbour on that side is beyond the tile.
  std::array<bool, 4> at_rim;
  /// From the thread's first cell to the neighbours beyond the tile.
  std::array<int, 2> across_x;
  std::array<Index, 2> across_y;

  FD_DEVICE explicit TileSeat(const TilePlan& plan) : lanes(plan.lanes) {
    const Layout& layout = plan.layout;
    const int block = static_cast<int>(blockIdx.x);
    const int lane = static_cast<int>(threadIdx.x) % lanes;
    const int row = static_cast<int>(threadIdx.x) / lanes;
    const int rows = tile_threads / lanes;
    x = (block % plan.tiles_x * lanes + lane) * Width;
    y = block / plan.tiles_x % plan.tiles_y * rows + row;
    first_plane = plan.first_plane + block / plan.tiles_x / plan.tiles_y * plan.run;
    end_plane = std::min(first_plane + plan.run, plan.end_plane);
    cells = y < layout.cells[1] ? std::clamp(layout.cells[0] - x, 0, Width) : 0;
    at_rim = {lane == 0, lane == lanes - 1 || x + Width >= layout.cells[0], row == 0,
              row == rows - 1 || y + 1 >= layout.cells[1]};
    across_x = {layout.fold(0, x - 1) - x, layout.fold(0, x + cells) - x};
    across_y = {Index{layout.fold(1, y - 1) - y} * layout.pitch,
                Index{layout.fold(1, y + 1) - y} * layout.pitch};
  }
};

/// What a thread needs to enter a plane: its cells in the plane above, and those of the plane's
/// neighbours that are beyond the tile.
template <class T, int Width>
struct Slice {
  Pack<T, Width> above;
  T west;
  T east;
  Pack<T, Width> south;
  Pack<T, Width> north;
};

/// Reads one array's slices, a plane ahead of their use.
template <class T, int Width>
class TileLoader {
 public:
  FD_DEVICE TileLoader(const Layout& layout, const TileSeat<Width>& seat, const T* data)
      : layout_(layout), seat_(seat), column_(data + Index{seat.y} * layout.pitch + seat.x) {
    if (seat.cells > 0) prefetch(seat.first_plane);
  }

  /// The thread's cells in a plane at most one beyond the grid.
  FD_DEVICE Pack<T, Width> load(int z) const {
    if (seat_.cells == 0) return {};
    if (z < 0) z = layout_.periodic[2] ? layout_.cells[2] - 1 : 0;
    if (z == layout_.cells[2]) z = layout_.periodic[2] ? 0 : z - 1;
    return load_pack<Width>(column_ + z * layout_.plane());
  }

  FD_DEVICE Slice<T, Width> take(int z) {
    const auto slice = ahead_;
    if (seat_.cells > 0 && z + 1 < seat_.end_plane) prefetch(z + 1);
    return slice;
  }

 private:
  FD_DEVICE void prefetch(int z) {
    ahead_.above = load(z + 1);
    const T* own = column_ + z * layout_.plane();
    if (seat_.at_rim[0]) ahead_.west = own[seat_.across_x[0]];
    if (seat_.at_rim[1]) ahead_.east = own[seat_.across_x[1]];
    if (seat_.at_rim[2]) ahead_.south = load_pack<Width>(own + seat_.across_y[0]);
    if (seat_.at_rim[3]) ahead_.north = load_pack<Width>(own + seat_.across_y[1]);
  }

  const Layout& layout_;
  const TileSeat<Width>& seat_;
  const T* column_;
  Slice<T, Width> ahead_{};
};

/// One quantity's z-queue and its view of the shared tile.
template <class T, int Width>
class TileQueue {
 public:
  using Cells = Pack<T, Width>;
  /// Two tiles in turn need only one barrier a plane.
  using Tiles = std::array<std::array<Cells, tile_threads>, 2>;

  FD_DEVICE TileQueue(const TileSeat<Width>& seat, Tiles& tiles, const Cells& below_first,
                      const Cells& first)
      : seat_(seat), tiles_(tiles), here_(below_first) {
    slice_.above = first;
  }

  /// Moves on to plane `z`, and shows the thread's cells to the block.
  FD_DEVICE void enter(int z, const Slice<T, Width>& slice) {
    below_ = here_;
    here_ = slice_.above;
    slice_ = slice;
    tiles_[z & 1][threadIdx.x] = here_;
  }

  /// Takes the neighbours' cells, once the whole block has entered the plane.
  FD_DEVICE void look_around(int z) {
    const auto& tile = tiles_[z & 1];
    if (!seat_.at_rim[0]) slice_.west = tile[threadIdx.x - 1].at[Width - 1];
    if (!seat_.at_rim[1]) slice_.east = tile[threadIdx.x + 1].at[0];
    if (!seat_.at_rim[2]) slice_.south = tile[threadIdx.x - seat_.lanes];
    if (!seat_.at_rim[3]) slice_.north = tile[threadIdx.x + seat_.lanes];
  }

  FD_DEVICE Neighbourhood<T> around(int i) const {
    const T west = i > 0 ? here_.at[std::max(i - 1, 0)] : slice_.west;
    const T east = i + 1 < seat_.cells ? here_.at[std::min(i + 1, Width - 1)] : slice_.east;
    return {here_.at[i],
            {west, east, slice_.south.at[i], slice_.north.at[i], below_.at[i], slice_.above.at[i]}};
  }

 private:
  const TileSeat<Width>& seat_;
  Tiles& tiles_;
  Cells below_{};
  Cells here_;
  Slice<T, Width> slice_{};
};

/// An array read straight into its queue.
template <class T, int Width>
struct TileStream {
  TileLoader<T, Width> loader;
  TileQueue<T, Width> queue;

  FD_DEVICE TileStream(const Layout& layout, const TileSeat<Width>& seat, const T* data)
      : loader(layout, seat, data),
        queue(seat, tiles(), loader.load(seat.first_plane - 1), loader.load(seat.first_plane)) {}

  FD_DEVICE void enter(int z) { queue.enter(z, loader.take(z)); }

  FD_DEVICE static auto& tiles() {
    __shared__ typename TileQueue<T, Width>::Tiles shared;
    return shared;
  }
};

/// Calls `visit(sites, cells)` in every thread for each plane, with the thread's run of sites
/// along x, of which the first `cells` are in the grid.
template <bool ReadsKinds, class Real, class Visit>
FD_DEVICE void march_tile(const TilePlan& plan, const Real* field, const Kind* kinds,
                          const Visit& visit) {
  constexpr int width = pack_width<Real>;
  const Layout& layout = plan.layout;
  const TileSeat<width> seat(plan);
  TileStream<Real, width> values(layout, seat, field);
  [[maybe_unused]] auto cell_kinds = [&] {
    if constexpr (ReadsKinds) {
      return TileStream<Kind, width>(layout, seat, kinds);
    } else {
      return nullptr;
    }
  }();
  unsigned faces_xy = 0;  // Four bits a cell.
#pragma unroll
  for (int i = 0; i < width; ++i) {
    faces_xy |= (layout.faces(0, seat.x + i) | layout.faces(1, seat.y)) << (4 * i);
  }

  Index first = layout.index({seat.x, seat.y, seat.first_plane});
  for (int z = seat.first_plane; z < seat.end_plane; ++z, first += layout.plane()) {
    values.enter(z);
    if constexpr (ReadsKinds) cell_kinds.enter(z);
    __syncthreads();
    values.queue.look_around(z);
    if constexpr (ReadsKinds) cell_kinds.queue.look_around(z);

    std::array<Site<Real>, width> sites;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const unsigned faces = (faces_xy >> (4 * i) & 15) | layout.faces(2, z);
      sites[i] = {{seat.x + i, seat.y, z}, first + i, faces, values.queue.around(i), {}};
      if constexpr (ReadsKinds) sites[i].kinds = cell_kinds.queue.around(i);
    }
    visit(sites, seat.cells);
  }
}

/// Sets `results[i] = result(i)` for a thread's `cells` cells in the grid, and zeroes the rest.
template <class T, std::size_t Width, class Result>
FD_DEVICE void fill_cells(std::array<T, Width>& results, int cells, const Result& result) {
  results = {};
  if (cells == int{Width}) {  // Without branches between the cells, their look-ups overlap.
#pragma unroll
    for (int i = 0; i < int{Width}; ++i) results[i] = result(i);
    return;
  }
#pragma unroll
  for (int i = 0; i + 1 < int{Width}; ++i) {
    if (i < cells) results[i] = result(i);
  }
}

}  // namespace fdsolve::cuda

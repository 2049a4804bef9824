#pragma once

#include <bit>

#include "kernels/cuda/ptx.cuh"
#include "kernels/physics/neighbourhood.hpp"

// One pass of any seven-point stencil. A block marches a tile along z. The planes ahead stream into
// shared memory with their halos, and each thread keeps a queue of its own cells in registers.

namespace fdsolve::cuda {

constexpr int tile_threads = 256;
constexpr int tile_stages = 4;

/// How the planes from `first_plane` to `end_plane` are cut into tiles and runs of planes.
struct TilePlan {
  Layout layout;
  Index plane_size;
  int lane_bits;  ///< A tile has 2 to this many threads along x.
  int tiles_x;
  int tiles_y;
  int run;
  int first_plane;
  int end_plane;

  TilePlan(const Layout& grid, int width, int first, int end, int longest_run)
      : layout(grid),
        plane_size(grid.plane()),
        lane_bits(std::bit_width<unsigned>(
            std::clamp(divide_up(grid.cells[0], width), 4, warp_size) - 1)),
        tiles_x(divide_up(grid.cells[0], lanes() * width)),
        tiles_y(divide_up(grid.cells[1], rows())),
        first_plane(first),
        end_plane(end) {
    // Short runs keep neighbouring tiles in step, so that their halos meet in the L2 cache.
    const Index tile_planes = Index{tiles_x} * tiles_y * (end - first);
    run = static_cast<int>(
        std::clamp<Index>(tile_planes / (16 * card().multiProcessorCount), 1, longest_run));
  }

  FD_INLINE int lanes() const { return 1 << lane_bits; }
  FD_INLINE int rows() const { return tile_threads >> lane_bits; }
  /// A plane in shared memory has a slot for each thread, and a halo of them.
  FD_INLINE int slots() const { return (lanes() + 2) * (rows() + 2); }

  Index blocks() const {
    return Index{tiles_x} * tiles_y * divide_up(end_plane - first_plane, run);
  }

  /// For the streams of the field and of the kinds.
  FD_INLINE int stream_bytes(bool reads_kinds) const {
    return tile_stages * slots() * (reads_kinds ? 20 : 16);
  }
};

template <class T>
FD_DEVICE T& in_shared_memory(int byte) {
  extern __shared__ uint4 tile_memory[];
  return *reinterpret_cast<T*>(reinterpret_cast<char*>(tile_memory) + byte);
}

/// A thread's place in its tile.
template <int Width>
struct TileSeat {
  int x;
  int y;
  int first_plane;
  int end_plane;
  int cells;  ///< How many of the thread's cells are in the grid.
  int slot;
  int row_slots;
  std::array<int, 2> beside_x;  ///< The cells west and east of the thread's.
  /// The first threads also load one slot of the halo each; 0 for the others.
  int halo_slot = 0;
  int halo_x;
  int halo_y;

  FD_DEVICE explicit TileSeat(const TilePlan& plan) : row_slots(plan.lanes() + 2) {
    const Layout& layout = plan.layout;
    const int lane = static_cast<int>(threadIdx.x) & (plan.lanes() - 1);
    const int row = static_cast<int>(threadIdx.x) >> plan.lane_bits;
    const unsigned tile_row = blockIdx.x / plan.tiles_x;
    const unsigned run = tile_row / plan.tiles_y;
    const int tile_x =
        static_cast<int>(blockIdx.x - tile_row * plan.tiles_x) * plan.lanes() * Width;
    const int tile_y = static_cast<int>(tile_row - run * plan.tiles_y) * plan.rows();
    x = tile_x + lane * Width;
    y = tile_y + row;
    first_plane = plan.first_plane + static_cast<int>(run) * plan.run;
    end_plane = std::min(first_plane + plan.run, plan.end_plane);
    cells = y < layout.cells[1] ? std::clamp(layout.cells[0] - x, 0, Width) : 0;
    slot = (row + 1) * row_slots + lane + 1;
    beside_x = {layout.fold_near(0, x - 1), layout.fold_near(0, x + cells)};

    // The halo lies around the part of the tile that is in the grid: two rows, then two columns.
    const int lanes = std::min(plan.lanes(), divide_up(layout.cells[0] - tile_x, Width));
    const int rows = std::min(plan.rows(), layout.cells[1] - tile_y);
    const int in_columns = static_cast<int>(threadIdx.x) - 2 * plan.lanes();
    const int halo_lane = row < 2 ? lane : in_columns % 2 == 0 ? -1 : lanes;
    const int halo_row = row == 0 ? -1 : row == 1 ? rows : in_columns / 2;
    if (row < 2 ? lane < lanes : halo_row < rows)
      halo_slot = (halo_row + 1) * row_slots + halo_lane + 1;
    halo_x = layout.fold_near(0, halo_lane < 0 ? tile_x - 1 : tile_x + halo_lane * Width) / Width *
             Width;
    halo_y = layout.fold_near(1, tile_y + halo_row);
  }
};

/// Reads a thread's cells and their neighbours from one plane in shared memory.
template <class T, int Width>
class TilePlane {
 public:
  using Cells = Pack<T, Width>;
  /// The least that can be copied asynchronously is four bytes.
  using Slot = Pack<T, std::max<int>(Width, 4 / sizeof(T))>;
  static constexpr int slot_cells = sizeof(Slot) / sizeof(T);

  FD_DEVICE TilePlane(const TileSeat<Width>& seat, int start)
      : own_(start + seat.slot * sizeof(Slot) + within_slot(seat.x)),
        halo_(start + seat.halo_slot * sizeof(Slot) + within_slot(seat.halo_x)),
        west_(start + (seat.slot - 1) * sizeof(Slot) + within_slot(seat.beside_x[0])),
        east_(start + (seat.slot + 1) * sizeof(Slot) + within_slot(seat.beside_x[1])),
        row_bytes_(seat.row_slots * sizeof(Slot)),
        cells_(seat.cells) {}

  FD_DEVICE Cells& own(int shift) const { return in_shared_memory<Cells>(own_ + shift); }
  FD_DEVICE Cells& halo(int shift) const { return in_shared_memory<Cells>(halo_ + shift); }

  /// `here` is what the plane `shift` bytes on holds for the thread.
  FD_DEVICE std::array<Neighbourhood<T>, Width> around(int shift, const Cells& below,
                                                       const Cells& here,
                                                       const Cells& above) const {
    const T west = in_shared_memory<T>(west_ + shift);
    const T east = in_shared_memory<T>(east_ + shift);
    const Cells south = own(shift - row_bytes_);
    const Cells north = own(shift + row_bytes_);
    std::array<Neighbourhood<T>, Width> all;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      all[i] = {here.at[i],
                {i > 0 ? here.at[std::max(i - 1, 0)] : west,
                 i + 1 < Width && i + 1 != cells_ ? here.at[std::min(i + 1, Width - 1)] : east,
                 south.at[i], north.at[i], below.at[i], above.at[i]}};
    }
    return all;
  }

 private:
  FD_DEVICE static int within_slot(int x) { return (x & (slot_cells - 1)) * sizeof(T); }

  int own_;
  int halo_;
  int west_;
  int east_;
  int row_bytes_;
  int cells_;
};

/// Streams one array's planes through a ring of stages in shared memory.
template <class T, int Width>
class TileStream : public TilePlane<T, Width> {
  using Plane = TilePlane<T, Width>;
  using Slot = typename Plane::Slot;

 public:
  FD_DEVICE TileStream(const TilePlan& plan, const TileSeat<Width>& seat, const T* data, int start)
      : Plane(seat, start),
        stage_bytes_(plan.slots() * sizeof(Slot)),
        own_slot_(ptx::pinned(
            ptx::shared_address(&in_shared_memory<Slot>(start + seat.slot * sizeof(Slot))))),
        halo_slot_(own_slot_ + (seat.halo_slot - seat.slot) * sizeof(Slot)),
        own_(data + Index{seat.y} * plan.layout.pitch + slot_start(seat.x)),
        halo_(data + Index{seat.halo_y} * plan.layout.pitch + slot_start(seat.halo_x)) {}

  /// Where a plane is, counted from the one below the first.
  FD_DEVICE int shift(int turn) const { return (turn & (tile_stages - 1)) * stage_bytes_; }

  FD_DEVICE void request(int turn, Index plane_start, bool wants_own, bool wants_halo) const {
    ptx::copy_if(wants_own, own_slot_ + shift(turn),
                 reinterpret_cast<const Slot*>(own_ + plane_start));
    ptx::copy_if(wants_halo, halo_slot_ + shift(turn),
                 reinterpret_cast<const Slot*>(halo_ + plane_start));
  }

 private:
  FD_DEVICE static int slot_start(int x) { return x & ~(Plane::slot_cells - 1); }

  int stage_bytes_;
  ptx::Address own_slot_;
  ptx::Address halo_slot_;
  const T* own_;
  const T* halo_;
};

/// The streams of a field and of its kinds, which move on together.
template <class Real, bool ReadsKinds>
struct TileStreams {
  static constexpr int width = pack_width<Real>;

  const TilePlan& plan;
  const TileSeat<width>& seat;
  TileStream<Real, width> values;
  TileStream<Kind, width> kinds;

  FD_DEVICE TileStreams(const TilePlan& its_plan, const TileSeat<width>& its_seat,
                        const Real* field, const Kind* cell_kinds)
      : plan(its_plan),
        seat(its_seat),
        values(plan, seat, field, 0),
        kinds(plan, seat, cell_kinds, plan.stream_bytes(false)) {
#pragma unroll
    for (int turn = 0; turn < tile_stages; ++turn) request(turn);
  }

  /// Afterwards the thread's own copies have arrived up to `turn - 2`.
  FD_DEVICE void request(int turn) const {
    const int z = seat.first_plane - 1 + turn;
    const Index plane_start = plan.layout.fold_near(2, z) * plan.plane_size;
    const bool wants_own = z <= seat.end_plane && seat.cells > 0;
    const bool wants_halo = turn > 0 && z < seat.end_plane && seat.halo_slot > 0;
    values.request(turn, plane_start, wants_own, wants_halo);
    if constexpr (ReadsKinds) kinds.request(turn, plane_start, wants_own, wants_halo);
    ptx::await_copies<tile_stages - 2>();
  }
};

/// Calls `visit(sites)` for each plane in every thread that has cells in the grid, with its sites
/// along x. Those past the grid are padding: of kind 0, and at no face.
template <bool ReadsKinds, class Real, class Visit>
FD_DEVICE void march_tile(const TilePlan& plan, const Real* field, const Kind* kinds,
                          const Visit& visit) {
  constexpr int width = pack_width<Real>;
  const Layout& layout = plan.layout;
  const TileSeat<width> seat(plan);
  const TileStreams<Real, ReadsKinds> streams(plan, seat, field, kinds);
  unsigned faces_xy = 0;  // A byte a cell, with the z faces of a cell in the grid set.
#pragma unroll
  for (int i = 0; i < width; ++i) {
    if (i < seat.cells)
      faces_xy |= (layout.faces(0, seat.x + i) | layout.faces(1, seat.y) | 0x30) << (8 * i);
  }

  Pack<Real, width> below{};
  Pack<Real, width> here{};
  Pack<Kind, width> kinds_below{};
  Pack<Kind, width> kinds_here{};
  if (seat.cells > 0) {  // The slot of a thread past the grid may be another thread's halo.
    below = streams.values.own(streams.values.shift(0));
    here = streams.values.own(streams.values.shift(1));
    if constexpr (ReadsKinds) {
      kinds_below = streams.kinds.own(streams.kinds.shift(0));
      kinds_here = streams.kinds.own(streams.kinds.shift(1));
    }
  }
  Index first = layout.index({seat.x, seat.y, seat.first_plane});
#pragma unroll 1
  for (int z = seat.first_plane, turn = 1; z < seat.end_plane;
       ++z, ++turn, first += plan.plane_size) {
    __syncthreads();
    streams.request(turn + tile_stages - 1);
    if (seat.cells == 0) continue;
    const unsigned faces = faces_xy & (layout.faces(2, z) | 0x0f) * 0x01010101;
    const Pack<Real, width> above = streams.values.own(streams.values.shift(turn + 1));
    const auto values = streams.values.around(streams.values.shift(turn), below, here, above);
    std::array<Neighbourhood<Kind>, width> cell_kinds{};
    if constexpr (ReadsKinds) {
      const Pack<Kind, width> kinds_above = streams.kinds.own(streams.kinds.shift(turn + 1));
      cell_kinds =
          streams.kinds.around(streams.kinds.shift(turn), kinds_below, kinds_here, kinds_above);
      kinds_below = kinds_here;
      kinds_here = kinds_above;
    }
    std::array<Site<Real>, width> sites;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      sites[i] = {{seat.x + i, seat.y, z},
                  first + i,
                  faces >> (8 * i) & all_sides,
                  values[i],
                  cell_kinds[i]};
    }
    visit(sites);
    below = here;
    here = above;
  }
}

}  // namespace fdsolve::cuda

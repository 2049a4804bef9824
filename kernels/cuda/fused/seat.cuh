#pragma once

#include "kernels/cuda/fused/rims.cuh"

namespace fdsolve::cuda {

/// A thread's patch of a fused tile, and its traffic with memory: planes in, results out.
template <class Real, FusedShape shape>
class FusedSeat {
 public:
  static constexpr int width = pack_width<Real>;
  static constexpr int rows = shape.rows;
  using Row = Pack<Real, width>;
  using Patch = std::array<Row, rows>;

  FusedRims<Row, shape> rims;
  int tile_x;
  int tile_y;
  int first_plane;
  int end_plane;
  int x;
  int y;
  /// Where the patch starts in a plane. One outside the grid loads some other patch's cells.
  unsigned offset;

  FD_DEVICE FusedSeat(const FusedPlan& plan, const Real* from, Real* to)
      : rims(shared_memory() + shape.staged_packs() * slot,
             static_cast<int>(blockIdx.y) % plan.cluster_size, plan.cluster_size),
        tile_x(static_cast<int>(blockIdx.x)),
        tile_y(plan.first_tile_y + static_cast<int>(blockIdx.y) / plan.cluster_size),
        first_plane(plan.box.low[2] + plan.runs.start(static_cast<int>(blockIdx.z))),
        end_plane(std::min(plan.box.low[2] + plan.runs.start(static_cast<int>(blockIdx.z) + 1),
                           plan.box.high[2])),
        plan_(plan),
        from_(from),
        to_(to) {
    const Layout& layout = plan.layout;
    const int thread = static_cast<int>(threadIdx.x);
    const int rank = static_cast<int>(blockIdx.y) % plan.cluster_size;
    x = plan.x.origin(tile_x) + thread % shape.lanes_x * width;
    y = plan.y.origin(tile_y) + (rank * shape.lanes_y + thread / shape.lanes_x) * rows;
    staging_ = ptx::pinned(shared_memory() + thread * slot);

    const int column = layout.fold(0, x);
    const int row = layout.outside(1, y) ? 0 : layout.fold(1, y);
    const bool ragged_x =
        layout.periodic[0] && (column % width != 0 || column + width > layout.cells[0]);
    flags_ = ragged_x || row + rows > layout.cells[1] ? 0 : regular_flag;
    offset = row * layout.pitch + (layout.periodic[0] ? column : column / width * width);

#pragma unroll
    for (int i = 0; i < width; ++i) {
      if (plan.x.owns(tile_x, x + i)) flags_ |= column_flag << i;
    }
    const bool lower = owns_column(0);
    const bool upper = has_halves ? owns_column(width / 2) : lower;
    const unsigned store = lower && upper ? whole_flag
                           : lower        ? lower_flag
                           : upper        ? upper_flag
                                          : 0;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      if (plan.y.owns(tile_y, y + j) && y + j >= plan.box.low[1] && y + j < plan.box.high[1])
        flags_ |= (row_flag | store) << j;
    }
    flags_ = ptx::pinned(flags_);
  }

  FD_DEVICE bool owns_row(int j) const { return (flags_ & row_flag << j) != 0; }
  FD_DEVICE bool owns_column(int i) const { return (flags_ & column_flag << i) != 0; }
  FD_DEVICE bool owns_plane(int z) const { return z >= first_plane && z < end_plane; }

  /// The patch's cells are not whole vectors in consecutive rows, as where it crosses a periodic
  /// face. It then loads cell by cell.
  FD_DEVICE bool is_ragged() const { return (flags_ & regular_flag) == 0; }

  /// The planes that arrive, in order: those that the stored ones depend on, and then as many
  /// more as it takes to flush the last step. Those past the z_max face hold old numbers.
  FD_DEVICE int first_arrival() const {
    return std::max(first_plane - shape.depth, plan_.lowest_plane);
  }
  FD_DEVICE int end_arrival() const { return end_plane + shape.depth; }

  FD_DEVICE void start_loading() {
    next_plane_ = plan_.layout.fold(2, first_arrival());
    loads_left_ = std::min(end_arrival(), plan_.plane_limit) - first_arrival();
#pragma unroll 1
    for (int stage = 0; stage < shape.stages; ++stage) {
#pragma unroll
      for (int j = 0; j < rows; ++j) replace_arrived(j, Row{});
      if (is_ragged()) request_cells();
      request();
    }
  }

  /// A row of the plane that has arrived.
  FD_DEVICE Row arrived(int j) const {
    Row row;
    ptx::load(staged(j), row);
    return row;
  }

  FD_DEVICE void replace_arrived(int j, const Row& row) const { ptx::store(staged(j), row); }

  /// Makes a row arrive with the next plane, which must be past the last that is loaded.
  FD_DEVICE void keep(int j, const Row& row) const {
    ptx::store(staged(j) - stage_ + next_stage(), row);
  }

  /// Whether a thread must call `do_chores` once a plane, after `arrived` and before the exchange.
  FD_DEVICE bool has_chores() const { return is_ragged() || rims.is_receiver(); }

  FD_DEVICE void do_chores() const {
    if (is_ragged()) request_cells();
    if (rims.is_receiver()) rims.receive();
  }

  /// Asks for a later plane in place of the one that has arrived, and waits for the next.
  FD_DEVICE void request() {
    const Real* plane = from_ + Index{next_plane_} * plan_.plane_size;
    const unsigned wanted = loads_left_ > 0 ? flags_ & regular_flag : 0;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      ptx::copy_if(wanted, staged(j), reinterpret_cast<const Row*>(in_row(plane, j)));
    }
    ptx::forget(flags_);
    ptx::forget(offset);
    --loads_left_;
    next_plane_ = next_plane_ + 1 == plan_.layout.cells[2] ? 0 : next_plane_ + 1;
    stage_ = next_stage();
    ptx::await_copies<shape.stages - 1>();
  }

  /// Stores the cells of a plane that are the thread's own. Some padding may go with them.
  FD_DEVICE void store(int z, const Patch& patch) const {
    const unsigned flags = owns_plane(z) ? flags_ : 0;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      Real* first = in_row(to_ + Index{z} * plan_.plane_size, j);
      ptx::store_if(flags & whole_flag << j, first, patch[j]);
      if constexpr (has_halves) {
        ptx::store_half_if(flags & lower_flag << j, first, patch[j], 0);
        ptx::store_half_if(flags & upper_flag << j, first, patch[j], 1);
      }
    }
  }

  /// Shared memory that is left for the march.
  FD_DEVICE static ptx::Address spare_memory() { return shared_memory() + shape.shared_bytes(); }

  template <class T>
  FD_DEVICE static T from_west(T last_column) {
    return __shfl_up_sync(whole_warp, last_column, 1, shape.lanes_x);
  }
  template <class T>
  FD_DEVICE static T from_east(T first_column) {
    return __shfl_down_sync(whole_warp, first_column, 1, shape.lanes_x);
  }

 private:
  static constexpr int slot = sizeof(Row);
  static constexpr int stage_bytes = rows * shape.threads() * slot;
  /// The halo ends in the middle of a vector.
  static constexpr bool has_halves = round_up(shape.depth, width / 2) % width != 0;

  // One register holds all of a thread's conditions: a bit for each row, or for each column.
  static_assert(rows <= 6);
  static constexpr unsigned row_flag = 1U;
  static constexpr unsigned whole_flag = 1U << 6;
  static constexpr unsigned lower_flag = 1U << 12;
  static constexpr unsigned upper_flag = 1U << 18;
  static constexpr unsigned column_flag = 1U << 24;
  static constexpr unsigned regular_flag = 1U << 28;

  FD_DEVICE static ptx::Address shared_memory() {
    extern __shared__ uint4 fused_memory[];
    return ptx::shared_address(fused_memory);
  }

  FD_DEVICE ptx::Address staged(int j) const {
    return staging_ + stage_ + j * shape.threads() * slot;
  }

  FD_DEVICE int next_stage() const {
    return stage_ == (shape.stages - 1) * stage_bytes ? 0 : stage_ + stage_bytes;
  }

  template <class T>
  FD_DEVICE T* in_row(T* plane, int j) const {
    return plane + (offset + j * plan_.layout.pitch);
  }

  /// Wraps on both axes: beyond a face that is not periodic, any cell will do.
  FD_DEVICE void request_cells() const {
    if (loads_left_ <= 0) return;
    const Real* plane = from_ + Index{next_plane_} * plan_.plane_size;
    const unsigned pitch = plan_.layout.pitch;
    unsigned row = offset / pitch * pitch;
    const int first_column = static_cast<int>(offset - row);
#pragma unroll 1
    for (int j = 0; j < rows; ++j) {
      int column = first_column;
#pragma unroll
      for (int i = 0; i < width; ++i) {
        ptx::copy_if(1, staged(j) + i * sizeof(Real), plane + (row + column));
        column = column + 1 == plan_.layout.cells[0] ? 0 : column + 1;
      }
      row = row + pitch == plan_.plane_size ? 0 : row + pitch;
    }
  }

  const FusedPlan& plan_;
  const Real* from_;
  Real* to_;
  unsigned flags_;
  ptx::Address staging_;
  int next_plane_ = 0;
  int loads_left_ = 0;
  int stage_ = 0;
};

}  // namespace fdsolve::cuda

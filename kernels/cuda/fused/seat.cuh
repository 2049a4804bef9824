#pragma once

#include <cuda_pipeline.h>

#include "kernels/cuda/fused/rims.cuh"

namespace fdsolve::cuda {

// Stores that are one predicated instruction. The compiler would branch around them, and it moves
// no instruction across a branch.
#define FD_STORE_IF(type, values, ...)                                                    \
  asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global." type " [%1], " values \
               ";}" ::"r"(wanted),                                                        \
               "l"(to), __VA_ARGS__)

template <int Count>
FD_DEVICE void store_if(unsigned wanted, float* to, const float* from) {
  if constexpr (Count == 4) {
    FD_STORE_IF("v4.f32", "{%2, %3, %4, %5}", "f"(from[0]), "f"(from[1]), "f"(from[2]),
                "f"(from[3]));
  } else {
    FD_STORE_IF("v2.f32", "{%2, %3}", "f"(from[0]), "f"(from[1]));
  }
}

template <int Count>
FD_DEVICE void store_if(unsigned wanted, double* to, const double* from) {
  if constexpr (Count == 2) {
    FD_STORE_IF("v2.f64", "{%2, %3}", "d"(from[0]), "d"(from[1]));
  } else {
    FD_STORE_IF("f64", "%2", "d"(from[0]));
  }
}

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
      : rims(shared() + shape.staged_packs(), static_cast<int>(blockIdx.x) % plan.cluster_size, plan.cluster_size),
        layout_(plan.layout), plane_size_(plan.plane_size), from_(from), to_(to) {
    const int block = static_cast<int>(blockIdx.x) / plan.cluster_size;
    const int rank = static_cast<int>(blockIdx.x) % plan.cluster_size;
    const int thread = static_cast<int>(threadIdx.x);
    tile_x = block % plan.x.count;
    tile_y = block / plan.x.count % plan.y.count;
    first_plane = block / plan.x.count / plan.y.count * plan.run;
    end_plane = std::min(first_plane + plan.run, layout_.cells[2]);
    x = plan.x.origin(tile_x) + thread % shape.lanes_x * width;
    y = plan.y.origin(tile_y) + (rank * shape.lanes_y + thread / shape.lanes_x) * rows;

    const int column = layout_.fold(0, x);
    const int row = layout_.outside(1, y) ? 0 : layout_.fold(1, y);
    const bool ragged_x = layout_.periodic[0] && (column % width != 0 || column + width > layout_.cells[0]);
    if (ragged_x || row + rows > layout_.cells[1]) flags_ |= ragged_flag;
    offset = row * layout_.pitch + (layout_.periodic[0] ? column : column / width * width);

#pragma unroll
    for (int i = 0; i < width; ++i) {
      if (plan.x.owns(tile_x, x + i)) flags_ |= column_flag << i;
    }
    const bool lower = owns_column(0);
    const bool upper = has_halves ? owns_column(width / 2) : lower;
    const unsigned store = lower && upper ? whole_flag : lower ? lower_flag : upper ? upper_flag : 0;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      if (plan.y.owns(tile_y, y + j)) flags_ |= (row_flag | store) << j;
    }
  }

  FD_DEVICE bool owns_row(int j) const { return (flags_ & row_flag << j) != 0; }
  FD_DEVICE bool owns_column(int i) const { return (flags_ & column_flag << i) != 0; }
  FD_DEVICE bool owns_plane(int z) const { return z >= first_plane && z < end_plane; }

  /// The patch's cells are not whole vectors in consecutive rows, as where it crosses a periodic
  /// face. It then loads cell by cell.
  FD_DEVICE bool ragged() const { return (flags_ & ragged_flag) != 0; }

  /// The planes that arrive, in order: those that the stored ones depend on, and then as many
  /// more as it takes to flush the last step.
  FD_DEVICE int first_arrival() const {
    return layout_.periodic[2] ? first_plane - shape.depth : std::max(first_plane - shape.depth, 0);
  }
  FD_DEVICE int end_arrival() const { return end_plane + shape.depth; }

  FD_DEVICE void start_loading() {
    next_plane_ = layout_.fold(2, first_arrival());
#pragma unroll 1
    for (int stage = 0; stage < shape.stages - 1; ++stage) request(first_arrival() + stage, stage);
  }

  /// Waits for plane `z`, and asks for a later one.
  FD_DEVICE void receive(int z) {
    request(z + shape.stages - 1, stage_);
    stage_ = stage_ + 1 == shape.stages ? 0 : stage_ + 1;
    __pipeline_wait_prior(shape.stages - 1);
  }

  FD_DEVICE Row arrived(int j) const { return *staged(stage_, j); }

  /// Stores the cells of row `j` that are the thread's own. Some padding may go with them.
  FD_DEVICE void store(int z, int j, const Row& row) const {
    const unsigned flags = z >= first_plane ? flags_ : 0;
    Real* first = in_row(to_ + Index{z} * plane_size_, j);
    store_if<width>(flags & whole_flag << j, first, row.at.data());
    if constexpr (has_halves) {
      store_if<width / 2>(flags & lower_flag << j, first, row.at.data());
      store_if<width / 2>(flags & upper_flag << j, first + width / 2, row.at.data() + width / 2);
    }
  }

  template <class T>
  FD_DEVICE static T from_west(T last_column) {
    return __shfl_up_sync(whole_warp, last_column, 1, shape.lanes_x);
  }
  template <class T>
  FD_DEVICE static T from_east(T first_column) {
    return __shfl_down_sync(whole_warp, first_column, 1, shape.lanes_x);
  }

 private:
  /// The halo ends in the middle of a vector.
  static constexpr bool has_halves = round_up(shape.depth, width / 2) % width != 0;

  // One register holds all of a thread's conditions: a bit for each row, or for each column.
  static_assert(rows <= 6);
  static constexpr unsigned row_flag = 1U;
  static constexpr unsigned whole_flag = 1U << 6;
  static constexpr unsigned lower_flag = 1U << 12;
  static constexpr unsigned upper_flag = 1U << 18;
  static constexpr unsigned column_flag = 1U << 24;
  static constexpr unsigned ragged_flag = 1U << 28;

  FD_DEVICE static Row* shared() {
    extern __shared__ uint4 fused_memory[];
    return reinterpret_cast<Row*>(fused_memory);
  }

  FD_DEVICE static Row* staged(int stage, int j) {
    return shared() + (stage * rows + j) * shape.threads() + threadIdx.x;
  }

  /// Opaque to the compiler, which would otherwise keep a 64-bit offset for every row.
  template <class T>
  FD_DEVICE T* in_row(T* plane, int j) const {
    T* first = nullptr;
    asm("mad.wide.u32 %0, %1, %2, %3;"
        : "=l"(first)
        : "r"(offset), "n"(sizeof(T)), "l"(plane + Index{j} * layout_.pitch));
    return first;
  }

  FD_DEVICE void request(int z, int stage) {
    if (z < end_arrival()) {
      const Real* plane = from_ + Index{next_plane_} * plane_size_;
      if (ragged()) {
        request_cells(plane, stage);
      } else {
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          __pipeline_memcpy_async(staged(stage, j), in_row(plane, j), sizeof(Row));
        }
      }
      if (++next_plane_ == layout_.cells[2]) next_plane_ = layout_.periodic[2] ? 0 : next_plane_ - 1;
    }
    __pipeline_commit();
  }

  /// Wraps on both axes: beyond a face that is not periodic, any cell will do.
  FD_DEVICE void request_cells(const Real* plane, int stage) const {
    const unsigned pitch = layout_.pitch;
    unsigned row = offset / pitch * pitch;
    const int first_column = static_cast<int>(offset - row);
#pragma unroll 1
    for (int j = 0; j < rows; ++j) {
      int column = first_column;
#pragma unroll
      for (int i = 0; i < width; ++i) {
        __pipeline_memcpy_async(&staged(stage, j)->at[i], plane + (row + column), sizeof(Real));
        column = column + 1 == layout_.cells[0] ? 0 : column + 1;
      }
      row = row + pitch == plane_size_ ? 0 : row + pitch;
    }
  }

  const Layout& layout_;
  unsigned plane_size_;
  const Real* from_;
  Real* to_;
  unsigned flags_ = 0;
  int next_plane_ = 0;
  int stage_ = shape.stages - 1;
};

}  // namespace fdsolve::cuda

#pragma once

#include "kernels/cuda/fused/seat.cuh"
#include "kernels/cuda/pair_table.cuh"

namespace fdsolve::cuda {

/// Fused steps of the composite rule. When plane `z` arrives, level `t` holds plane `z - 1 - t`
/// after `t` steps, steps it, and hands it up. A plane's coefficients are looked up once and stay
/// in registers for all levels. Cells outside the grid are of kind 0, a void, so the faces need no
/// care.
template <class Real, FusedShape shape>
class CompositeMarch {
  using Rule = CompositeRule<Real>;
  using Seat = FusedSeat<Real, shape>;
  using Patch = typename Seat::Patch;
  using Row = typename Seat::Row;
  static constexpr int depth = shape.depth;
  static constexpr int width = Seat::width;
  static constexpr int rows = Seat::rows;

  /// A byte a cell, for the patch's rows and one more on each side.
  using KindRows = std::array<unsigned, rows + 2>;

  struct Coefficients {
    std::array<std::array<Real, width + 1>, rows> west;
    std::array<Row, rows + 1> south;
    Patch above;
    Patch rate;
    std::array<unsigned, rows> kinds;
  };

 public:
  FD_DEVICE CompositeMarch(const FusedPlan& plan, const Rule& rule, Seat& seat)
      : plan_(plan), rule_(rule), seat_(seat), table_(Seat::spare_memory(), rule, rule.kind_count) {
    const Layout& layout = plan.layout;
    const int column = static_cast<int>(seat.offset % layout.pitch);
    const int lane = static_cast<int>(threadIdx.x) % shape.lanes_x;
    unsigned inside = (lane > 0 ? west_flag : 0) | (lane + 1 < shape.lanes_x ? east_flag : 0);
#pragma unroll
    for (int j = -1; j <= rows; ++j) {
      row_offset_[j + 1] = layout.fold(1, seat.y + j) * layout.pitch + column;
      if (!layout.outside(0, seat.x) && !layout.outside(1, seat.y + j)) inside |= 1U << (j + 1);
    }
    inside_ = ptx::pinned(inside);
    __syncthreads();
  }

  /// Returns the heat that boundaries and sources added.
  FD_DEVICE double run() {
    next_plane_ = plan_.layout.fold(2, seat_.first_arrival());
#pragma unroll 1
    for (int z = seat_.first_arrival(); z < seat_.first_arrival() + 2; ++z) {
      here_ = ahead_;
      if (seat_.is_ragged()) load_ragged_kinds(z);
      load_kinds(z);
    }
    // Coefficients stay where they are if the loop goes round the levels once.
#pragma unroll 1
    for (int z = seat_.first_arrival(); z < seat_.end_arrival(); z += depth) {
#pragma unroll
      for (int turn = 0; turn < depth; ++turn) advance(z + turn, turn);
    }
    return inflow_;
  }

 private:
  static constexpr unsigned west_flag = 1U << 8;
  static constexpr unsigned east_flag = 1U << 9;

  FD_DEVICE static unsigned kind_in(unsigned word, int i) {
    return __byte_perm(word, 0, 0x4440 + i);
  }
  FD_DEVICE Coefficients& at_level(int t, int turn) {
    return coefficients_[(turn + depth - t) % depth];
  }

  FD_DEVICE void advance(int z, int turn) {
    Patch patch;
#pragma unroll
    for (int j = 0; j < rows; ++j) patch[j] = seat_.arrived(j);
    if ((heated_levels_ & ((1U << depth) - 1)) != 0) add_heat(z, turn);
#pragma unroll
    for (int t = 0; t < depth; ++t) patch = step(t, at_level(t, turn), patch);
    seat_.store(z - depth, patch);
    seat_.rims.send(newest_);
    at_level(0, turn + 1) = look_up_plane(here_, ahead_);
    here_ = ahead_;
    if (seat_.has_chores()) [[unlikely]] {
      if (seat_.is_ragged()) load_ragged_kinds(z + 2);
      seat_.do_chores();
    }
    ptx::forget(inside_);
    load_kinds(z + 2);
    seat_.rims.exchange();
    seat_.request();
  }

  FD_DEVICE const Kind* next_kinds() const {
    return rule_.kinds + Index{next_plane_} * plan_.plane_size;
  }

  FD_DEVICE void load_kinds(int z) {
    const unsigned wanted = z < plan_.plane_limit && !seat_.is_ragged() ? inside_ : 0;
    const Kind* plane = next_kinds();
#pragma unroll
    for (int j = 0; j < rows + 2; ++j) {
      ahead_[j] = seat_.is_ragged() ? ahead_[j] : 0;
      ptx::load_if<width>(wanted & 1U << j, ahead_[j], plane + row_offset_[j]);
    }
    // One plane is too little time to reach memory, but enough to reach the L2 cache.
    const Index later = next_plane_ + 3 < plan_.layout.cells[2] ? Index{3} * plan_.plane_size : 0;
#pragma unroll
    for (int j = 1; j <= rows; ++j) ptx::prefetch(plane + later + row_offset_[j]);
    next_plane_ = next_plane_ + 1 == plan_.layout.cells[2] ? 0 : next_plane_ + 1;
  }

  /// From the start of a row to its column `i`.
  FD_DEVICE int ragged_step(int i) const {
    const int first = static_cast<int>(seat_.offset % plan_.layout.pitch);
    return plan_.layout.periodic[0] ? (first + i) % plan_.layout.cells[0] - first : i;
  }

  FD_DEVICE void load_ragged_kinds(int z) {
    const unsigned wanted = z < plan_.plane_limit ? inside_ : 0;
    ahead_ = {};
#pragma unroll 1
    for (int i = 0; i < width; ++i) {
      const Kind* column = next_kinds() + ragged_step(i);
#pragma unroll
      for (int j = 0; j < rows + 2; ++j) {
        if (has_side(wanted, j)) ahead_[j] |= unsigned{column[row_offset_[j]]} << (8 * i);
      }
    }
  }

  FD_DEVICE Coefficients look_up_plane(const KindRows& here, const KindRows& above) {
    Coefficients plane;
    unsigned heated = 0;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      const unsigned own = here[j + 1];
      plane.kinds[j] = own;
      // Sets the top bit of every byte that is a heated kind, and of all from 128 on.
      heated |= own | ((own & 0x7f7f7f7fU) +
                       (128 - std::min(rule_.heat.first_heated, 128)) * 0x01010101U);
      // Beyond the tile's ends, where a shuffle returns the thread's own word, nothing conducts.
      const unsigned west = __byte_perm(Seat::from_west(own), 0,
                                        (inside_ & west_flag) != 0 ? 0x443f + width : 0x4444);
      const unsigned east =
          __byte_perm(Seat::from_east(own), 0, (inside_ & east_flag) != 0 ? 0x4440 : 0x4444);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        const unsigned kind = kind_in(own, i);
        const auto conductance = [&](int axis, unsigned other) {
          return table_.conductance(axis, kind, other);
        };
        if (i == 0) plane.west[j][0] = conductance(0, west);
        plane.west[j][i + 1] = conductance(0, i + 1 < width ? kind_in(own, i + 1) : east);
        if (j == 0) plane.south[0].at[i] = conductance(1, kind_in(here[0], i));
        plane.south[j + 1].at[i] = conductance(1, kind_in(here[j + 2], i));
        plane.above[j].at[i] = conductance(2, kind_in(above[j + 1], i));
        plane.rate[j].at[i] = table_.rate(kind);
      }
    }
    heated_levels_ = heated_levels_ << 1 | ((heated & 0x80808080U) != 0 ? 1 : 0);
    return plane;
  }

  /// Kinds that are not heated have a law of zero, so all of a patch's cells can take it at once.
  FD_DEVICE void add_heat(int z, int turn) {
    KindHeat<Real> by_kind = rule_.heat;
    by_kind.cell_gain = nullptr;
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      const int plane = z - 1 - t;
      Patch heat;
#pragma unroll
      for (int j = 0; j < rows; ++j) {
#pragma unroll
        for (int i = 0; i < width; ++i) {
          heat[j].at[i] =
              by_kind(t, kind_in(at_level(t, turn).kinds[j], i), 0, newest_[t][j].at[i]);
        }
      }
      if (rule_.heat.cell_gain != nullptr) add_cell_gain(plane, heat);
      Real total = 0;
#pragma unroll
      for (int j = 0; j < rows; ++j) {
#pragma unroll
        for (int i = 0; i < width; ++i) {
          begun_[t][j].at[i] += heat[j].at[i];
          if (seat_.owns_row(j) && seat_.owns_column(i)) total += heat[j].at[i];
        }
      }
      if (seat_.owns_plane(plane)) inflow_ += total;
    }
  }

  FD_DEVICE void add_cell_gain(int z, Patch& heat) const {
    const Real* plane = rule_.heat.cell_gain + Index{plan_.layout.fold(2, z)} * plan_.plane_size;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const Real* column = plane + (seat_.is_ragged() ? ragged_step(i) : i);
#pragma unroll
      for (int j = 0; j < rows; ++j) heat[j].at[i] += look_up(column[row_offset_[j + 1]]);
    }
  }

  FD_DEVICE Patch step(int t, const Coefficients& c, const Patch& above) {
    const Patch& plane = newest_[t];
    Patch next;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      const auto& own = plane[j].at;
      const Row south = j > 0 ? plane[std::max(j - 1, 0)] : seat_.rims.south(t);
      const Row north = j + 1 < rows ? plane[std::min(j + 1, rows - 1)] : seat_.rims.north(t);
      const Real west = Seat::from_west(own[width - 1]);
      const Real east = Seat::from_east(own[0]);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        const Neighbourhood<Real> values{own[i],
                                         {i > 0 ? own[std::max(i - 1, 0)] : west,
                                          i + 1 < width ? own[std::min(i + 1, width - 1)] : east,
                                          south.at[i], north.at[i], 0, above[j].at[i]}};
        next[j].at[i] = Rule::finish(begun_[t][j].at[i], values,
                                     {c.west[j][i], c.west[j][i + 1], c.south[j].at[i],
                                      c.south[j + 1].at[i], 0, c.above[j].at[i]},
                                     c.rate[j].at[i]);
        begun_[t][j].at[i] = Rule::from_below(c.above[j].at[i], own[i], above[j].at[i]);
      }
    }
    newest_[t] = above;
    seat_.rims.show(t, above[0], above[rows - 1]);
    return next;
  }

  const FusedPlan& plan_;
  const Rule& rule_;
  Seat& seat_;
  PairTable<Real> table_;
  std::array<Patch, depth> newest_{};
  std::array<Patch, depth> begun_{};
  std::array<Coefficients, depth> coefficients_{};
  KindRows here_{};
  KindRows ahead_{};
  std::array<unsigned, rows + 2> row_offset_;
  unsigned inside_;  ///< A bit for each of the kinds' rows, and for the lanes west and east.
  unsigned heated_levels_ = 0;
  int next_plane_ = 0;
  double inflow_ = 0;
};

}  // namespace fdsolve::cuda

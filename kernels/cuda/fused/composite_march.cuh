#pragma once

#include "kernels/cuda/fused/seat.cuh"
#include "kernels/physics/composite_rule.hpp"

namespace fdsolve::cuda {

/// Fused steps of the composite rule, in levels like those of `UniformMarch`. A plane's
/// coefficients are looked up once and travel through the levels with it. Cells outside the grid
/// are of kind 0, a void, so the faces need no care.
template <class Real, FusedShape shape>
class CompositeMarch {
  using Rule = CompositeRule<Real>;
  using Seat = FusedSeat<Real, shape>;
  using Patch = typename Seat::Patch;
  using Row = typename Seat::Row;
  static constexpr int depth = shape.depth;
  static constexpr int width = Seat::width;
  static constexpr int rows = Seat::rows;
  using KindWord = std::conditional_t<width == 4, std::uint32_t, std::uint16_t>;

  /// A byte a cell, for the patch's rows and one more on each side.
  using KindRows = std::array<unsigned, rows + 2>;

  struct Coefficients {
    std::array<std::array<Real, width + 1>, rows> west;
    std::array<Row, rows + 1> south;
    Patch above;
    Patch rate;
    std::array<unsigned, rows> kinds;
    bool heated;
  };

 public:
  FD_DEVICE CompositeMarch(const FusedPlan& plan, const Rule& rule, Seat& seat)
      : layout_(plan.layout), rule_(rule), seat_(seat) {
    const int column = static_cast<int>(seat.offset % layout_.pitch);
#pragma unroll
    for (int j = -1; j <= rows; ++j) {
      const bool inside = !layout_.outside(0, seat.x) && !layout_.outside(1, seat.y + j);
      row_offset_[j + 1] = layout_.fold(1, seat.y + j) * layout_.pitch + column;
      rows_inside_ |= (inside ? 1U : 0U) << (j + 1);
    }
  }

  /// Returns the heat that boundaries and sources added.
  FD_DEVICE double run() {
    KindRows here{};
    KindRows above = load_kinds(seat_.first_arrival());
    for (int z = seat_.first_arrival(); z < seat_.end_arrival(); ++z) {
      const KindRows ahead = load_kinds(z + 1);
#pragma unroll
      for (int t = depth - 1; t > 0; --t) coefficients_[t] = coefficients_[t - 1];
      coefficients_[0] = look_up_plane(here, above);
      add_heat(z);
      seat_.receive(z);
      Patch patch;
#pragma unroll
      for (int j = 0; j < rows; ++j) patch[j] = seat_.arrived(j);
#pragma unroll
      for (int t = 0; t < depth; ++t) patch = advance(t, patch);
#pragma unroll
      for (int j = 0; j < rows; ++j) seat_.store(z - depth, j, patch[j]);
      seat_.rims.exchange();
      here = above;
      above = ahead;
    }
    return inflow_;
  }

 private:
  FD_DEVICE static int kind_in(unsigned word, int i) { return __byte_perm(word, 0, 0x4440 + i); }

  /// From the start of a row to its column `i`.
  FD_DEVICE int ragged_step(int i) const {
    const int first = static_cast<int>(seat_.offset % layout_.pitch);
    return layout_.periodic[0] ? (first + i) % layout_.cells[0] - first : i;
  }

  FD_DEVICE KindRows load_kinds(int z) const {
    KindRows words{};
    if (layout_.outside(2, z)) return words;
    const Kind* plane = rule_.kinds + layout_.fold(2, z) * layout_.plane();
    const auto row = [&](int j) { return plane + row_offset_[j]; };
    if (!seat_.ragged()) {
#pragma unroll
      for (int j = 0; j < rows + 2; ++j) {
        if (has_side(rows_inside_, j)) words[j] = look_up(*reinterpret_cast<const KindWord*>(row(j)));
      }
      return words;
    }
#pragma unroll 1
    for (int i = 0; i < width; ++i) {
      const int step = ragged_step(i);
#pragma unroll
      for (int j = 0; j < rows + 2; ++j) {
        if (has_side(rows_inside_, j)) words[j] |= unsigned{row(j)[step]} << (8 * i);
      }
    }
    return words;
  }

  FD_DEVICE Coefficients look_up_plane(const KindRows& here, const KindRows& above) const {
    Coefficients plane;
    int highest = 0;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      const unsigned own = here[j + 1];
      plane.kinds[j] = own;
      // Beyond the tile's ends, where a shuffle returns the thread's own word, nothing conducts.
      const int lane = static_cast<int>(threadIdx.x) % shape.lanes_x;
      const unsigned west = Seat::from_west(own);
      const unsigned east = Seat::from_east(own);
      plane.west[j][0] = rule_.conductance(0, kind_in(own, 0), lane == 0 ? 0 : kind_in(west, width - 1));
#pragma unroll
      for (int i = 0; i < width; ++i) {
        const int kind = kind_in(own, i);
        const int beyond = lane == shape.lanes_x - 1 ? 0 : kind_in(east, 0);
        plane.west[j][i + 1] = rule_.conductance(0, kind, i + 1 < width ? kind_in(own, i + 1) : beyond);
        if (j == 0) plane.south[0].at[i] = rule_.conductance(1, kind, kind_in(here[0], i));
        plane.south[j + 1].at[i] = rule_.conductance(1, kind, kind_in(here[j + 2], i));
        plane.above[j].at[i] = rule_.conductance(2, kind, kind_in(above[j + 1], i));
        plane.rate[j].at[i] = rule_.rate(kind);
        highest = std::max(highest, kind);
      }
    }
    plane.heated = highest >= rule_.heat.first_heated;
    return plane;
  }

  FD_DEVICE void add_heat(int z) {
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      if (!coefficients_[t].heated) continue;
      const int plane = z - 1 - t;
      const Index start = rule_.heat.cell_gain != nullptr ? layout_.fold(2, plane) * layout_.plane() : 0;
      Real total = 0;
#pragma unroll
      for (int i = 0; i < width; ++i) {
        const int step = rule_.heat.cell_gain != nullptr && seat_.ragged() ? ragged_step(i) : i;
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          const int kind = kind_in(coefficients_[t].kinds[j], i);
          if (kind < rule_.heat.first_heated) continue;
          const Real heat =
              rule_.heat(t, kind, start + row_offset_[j + 1] + step, newest_[t][j].at[i]);
          begun_[t][j].at[i] += heat;
          if (seat_.owns_row(j) && seat_.owns_column(i)) total += heat;
        }
      }
      if (seat_.owns_plane(plane)) inflow_ += total;
    }
  }

  FD_DEVICE Patch advance(int t, const Patch& above) {
    const Patch& plane = newest_[t];
    const Coefficients& c = coefficients_[t];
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
        const Neighbourhood<Real> values{
            own[i],
            {i > 0 ? own[std::max(i - 1, 0)] : west,
             i + 1 < width ? own[std::min(i + 1, width - 1)] : east, south.at[i], north.at[i], 0,
             above[j].at[i]}};
        next[j].at[i] = Rule::finish(begun_[t][j].at[i], values,
                                     {c.west[j][i], c.west[j][i + 1], c.south[j].at[i],
                                      c.south[j + 1].at[i], 0, c.above[j].at[i]},
                                     c.rate[j].at[i]);
        begun_[t][j].at[i] = Rule::from_below(c.above[j].at[i], own[i], above[j].at[i]);
      }
    }
    newest_[t] = above;
    seat_.rims.first_row(t) = above[0];
    seat_.rims.last_row(t) = above[rows - 1];
    return next;
  }

  const Layout& layout_;
  const Rule& rule_;
  Seat& seat_;
  std::array<Patch, depth> newest_{};
  std::array<Patch, depth> begun_{};
  std::array<Coefficients, depth> coefficients_{};
  std::array<unsigned, rows + 2> row_offset_;
  unsigned rows_inside_ = 0;
  double inflow_ = 0;
};

}  // namespace fdsolve::cuda

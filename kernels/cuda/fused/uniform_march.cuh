#pragma once

#include "kernels/cuda/fused/seat.cuh"
#include "kernels/physics/uniform_rule.hpp"

namespace fdsolve::cuda {

/// Fused steps of the uniform rule, all in registers. When plane `z` arrives it climbs through
/// the levels: it finishes the sum for the plane below it, which finishes the next level's sum,
/// and so on. Level `t` then holds plane `z - t` after `t` steps, and adds that plane's own terms
/// to its sum. From the top level down, each plane then gives way to the sum of the level beneath.
///
/// The registers are nearly all taken, and this order lets every value be updated where it is.
/// A plane is two runs of instructions without a branch; the work at faces is in between.
template <class Real, FusedShape shape>
class UniformMarch {
  using Seat = FusedSeat<Real, shape>;
  using Patch = typename Seat::Patch;
  using Row = typename Seat::Row;
  static constexpr int depth = shape.depth;
  static constexpr int width = Seat::width;
  static constexpr int rows = Seat::rows;

  /// Where a tile meets the x faces: nowhere, at the ends of patches, or anywhere in them.
  enum class XFaces : std::uint8_t { none, aligned, anywhere };

  // What a thread has to do at faces, as bits.
  static constexpr unsigned at_east = 1;  ///< One for each column.
  static constexpr unsigned at_west = 1 << 4;
  static constexpr unsigned at_south = 1 << 5;
  static constexpr unsigned at_north = 1 << 6;
  static constexpr unsigned tallies_west = 1 << 7;
  static constexpr unsigned tallies_east = 1 << 8;
  static constexpr unsigned has_chores = 1 << 9;

 public:
  FD_DEVICE UniformMarch(const FusedPlan& plan, const UniformRule<Real>& rule, Seat& seat)
      : plan_(plan), rule_(rule), seat_(seat) {
    const Layout& layout = plan.layout;
    if (!layout.periodic[0]) {
      const int east_column = layout.cells[0] - 1 - seat.x;
      if (seat.x == 0) duties_ |= at_west | (rule.face_loss(0) != 0 ? tallies_west : 0);
      if (east_column >= 0 && east_column < width) {
        duties_ |= at_east << east_column | (rule.face_loss(1) != 0 ? tallies_east : 0);
      }
    }
    if (!layout.periodic[1]) {
      duties_ |= (seat.y == 0 ? at_south : 0) | (seat.y + rows == layout.cells[1] ? at_north : 0);
    }
    if (has(at_north)) seat.rims.use_own_north();
    duties_ = ptx::pinned(duties_ | (seat.has_chores() ? has_chores : 0));
  }

  /// Returns the part of the heat through the faces that depends on the field.
  FD_DEVICE double run() {
    const Layout& layout = plan_.layout;
    const bool is_last = blockIdx.x + 1 == gridDim.x;
    if (layout.periodic[0] || (blockIdx.x > 0 && !is_last)) {
      march<XFaces::none>();
    } else if (!is_last || layout.cells[0] % width == 0) {
      march<XFaces::aligned>();
    } else {
      march<XFaces::anywhere>();
    }
    return inflow_;
  }

 private:
  FD_DEVICE bool has(unsigned duty) const { return (duties_ & duty) != 0; }

  template <XFaces x_faces>
  FD_DEVICE void march() {
    const int top = plan_.plane_limit;
    const int clear_of_bottom = plan_.lowest_plane + depth;
#pragma unroll 1
    for (int z = seat_.first_arrival(); z < seat_.end_arrival(); ++z) {
      if (z < clear_of_bottom || z >= top) [[unlikely]]
        cross_z_faces(z);
      ptx::forget(duties_);
      climb<x_faces>(z);
      if constexpr (x_faces != XFaces::none) tally_x_faces<x_faces>(z);
      if (has(at_south | at_north | has_chores) || z >= top - 1) [[unlikely]] {
        if (has(at_south)) apply_y_face<2>(z);
        if (has(at_north)) apply_y_face<3>(z);
        if (z >= top - 1) keep_last_plane(z - (top - 1));
        seat_.do_chores();
      }
      seat_.rims.exchange();
      seat_.request();
#pragma unroll
      for (int t = depth - 1; t >= 0; --t) add_along_y(t);
    }
  }

  template <XFaces x_faces>
  FD_DEVICE void climb(int z) {
#pragma unroll
    for (int j = 0; j < rows; ++j) planes_[0][j] = seat_.arrived(j);
#pragma unroll
    for (int t = 0; t < depth; ++t) {
#pragma unroll
      for (int j = 0; j < rows; ++j) planes_[t + 1][j] = finish(planes_[t + 1][j], planes_[t][j]);
    }
    seat_.rims.send(planes_);
    seat_.store(z - depth, planes_[depth]);
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      add_along_x<x_faces>(t);
      seat_.rims.show(t, planes_[t][0], planes_[t][rows - 1]);
    }
  }

  FD_DEVICE Row finish(Row sum, const Row& above) const {
#pragma unroll
    for (int i = 0; i < width; ++i) sum.at[i] = rule_.finish(sum.at[i], above.at[i]);
    return sum;
  }

  template <XFaces x_faces>
  FD_DEVICE void add_along_x(int t) {
    const auto west_ghost = in_registers(rule_.ghost(t, 0), has(at_west));
    const auto east_ghost = in_registers(rule_.ghost(t, 1), has(at_west - 1));
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      auto& own = planes_[t][j].at;
      Real west = Seat::from_west(own[width - 1]);
      Real east = Seat::from_east(own[0]);
      if (x_faces != XFaces::none && has(at_west)) west = west_ghost.of(own[0]);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        Real beyond = i + 1 < width ? own[std::min(i + 1, width - 1)] : east;
        const bool can_be_at_face =
            i + 1 < width ? x_faces == XFaces::anywhere : x_faces == XFaces::aligned;
        if (can_be_at_face && has(at_east << i)) beyond = east_ghost.of(own[i]);
        // Past the face the column is free, and updating it in place saves a move.
        if (i + 1 < width) own[std::min(i + 1, width - 1)] = beyond;
        Real& sum = sums_[t][j].at[i];
        sum = rule_.add_along_x(sum, i > 0 ? own[std::max(i - 1, 0)] : west, own[i], beyond);
      }
    }
  }

  FD_DEVICE void add_along_y(int t) {
    const Patch& plane = planes_[t];
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      const Row south = j > 0 ? plane[std::max(j - 1, 0)] : seat_.rims.south(t);
      const Row north = j + 1 < rows ? plane[std::min(j + 1, rows - 1)] : seat_.rims.north(t);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        planes_[t + 1][j].at[i] = rule_.add_along_y(sums_[t][j].at[i], south.at[i], north.at[i]);
        sums_[t][j].at[i] = rule_.begin(t, plane[j].at[i]);
      }
    }
  }

  /// Given `t == level`, the compiler would index the registers by `level`, and so spill them.
  FD_DEVICE static bool is_level(int t, int level) { return (1U << level >> t & 1U) != 0; }

  /// Makes a ghost differ between threads, or the compiler would load it anew for every row.
  template <class Ghost>
  FD_DEVICE static Ghost in_registers(const Ghost& ghost, bool is_used) {
    return {share(is_used) * ghost.scale, share(is_used) * ghost.offset};
  }

  /// The grid's last plane is about to give way at `level`. It waits in place of the next arrival.
  FD_DEVICE void keep_last_plane(int level) {
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      if (!is_level(t, level)) continue;
#pragma unroll
      for (int j = 0; j < rows; ++j) seat_.keep(j, planes_[t][j]);
    }
  }

  /// Before plane `z` climbs. The level that has the last plane finishes it with its ghost, and
  /// only zeros climb to it. The level that gets plane 0 begins its sum again, from that one's
  /// ghost.
  FD_DEVICE void cross_z_faces(int z) {
    const int top_level = z - plan_.plane_limit;
    const int bottom_level = z - plan_.lowest_plane;
    const Real top_loss = share(seat_.owns_plane(plan_.plane_limit - 1)) * rule_.face_loss(5);
    const Real bottom_loss = share(seat_.first_plane == 0) * rule_.face_loss(4);
    if (top_level >= 0) {
      Patch& last = planes_[0];
#pragma unroll
      for (int j = 0; j < rows; ++j) {
        last[j] = seat_.arrived(j);
        seat_.replace_arrived(j, Row{});
      }
      inflow_ -= top_loss * owned_total(last);
#pragma unroll
      for (int t = 0; t < depth; ++t) {
        if (t > top_level) continue;
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          Row& sum = planes_[t + 1][j];
          sum = is_level(t, top_level) ? finish(sum, ghost_row(rule_.ghost(t, 5), last[j])) : Row{};
        }
      }
    }
    if (bottom_level >= depth) return;
    Patch& first = planes_[0];
#pragma unroll
    for (int j = 0; j < rows; ++j) first[j] = seat_.arrived(j);
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      if (is_level(t, bottom_level)) {
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          const Row ghost = ghost_row(rule_.ghost(t, 4), first[j]);
#pragma unroll
          for (int i = 0; i < width; ++i) sums_[t][j].at[i] = rule_.begin(t, ghost.at[i]);
        }
      } else if (t < bottom_level) {
#pragma unroll
        for (int j = 0; j < rows; ++j) first[j] = finish(planes_[t + 1][j], first[j]);
      }
    }
    inflow_ -= bottom_loss * owned_total(first);
  }

  template <int side>
  FD_DEVICE void apply_y_face(int z) {
    constexpr int j = is_upper(side) ? rows - 1 : 0;
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      seat_.rims.show_ghost(t, is_upper(side), ghost_row(rule_.ghost(t, side), planes_[t][j]));
    }
    if (rule_.face_loss(side) == 0 || !seat_.owns_row(j)) return;
    Row totals;
#pragma unroll
    for (int i = 0; i < width; ++i) totals.at[i] = over_owned_planes(z, j, i);
    inflow_ -= rule_.face_loss(side) * owned_total(totals);
  }

  template <XFaces x_faces>
  FD_DEVICE void tally_x_faces(int z) {
    if (has(tallies_west)) tally_column(z, 0, 0);
    if (!has(tallies_east)) return;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if ((x_faces == XFaces::aligned) == (i + 1 == width) && has(at_east << i))
        tally_column(z, 1, i);
    }
  }

  FD_DEVICE void tally_column(int z, int side, int i) {
    Real total = 0;
#pragma unroll
    for (int j = 0; j < rows; ++j)
      total = std::fma(share(seat_.owns_row(j)), over_owned_planes(z, j, i), total);
    inflow_ -= rule_.face_loss(side) * total;
  }

  FD_DEVICE Real over_owned_planes(int z, int j, int i) const {
    // A bit for each level.
    const unsigned owned = ((1U << std::clamp(z - seat_.first_plane + 1, 0, 30)) - 1) &
                           ~((1U << std::max(z + 1 - seat_.end_plane, 0)) - 1);
    Real total = 0;
#pragma unroll
    for (int t = 0; t < depth; ++t)
      total = std::fma(share((owned >> t & 1) != 0), planes_[t][j].at[i], total);
    return total;
  }

  template <class Ghost>
  FD_DEVICE static Row ghost_row(const Ghost& ghost, Row row) {
#pragma unroll
    for (Real& value : row.at) value = ghost.of(value);
    return row;
  }

  FD_DEVICE Real owned_total(const Row& row) const {
    Real total = 0;
#pragma unroll
    for (int i = 0; i < width; ++i) total = std::fma(share(seat_.owns_column(i)), row.at[i], total);
    return total;
  }

  FD_DEVICE Real owned_total(const Patch& patch) const {
    Real total = 0;
#pragma unroll
    for (int j = 0; j < rows; ++j)
      total = std::fma(share(seat_.owns_row(j)), owned_total(patch[j]), total);
    return total;
  }

  /// A factor costs less than a condition here: there are only seven predicate registers.
  FD_DEVICE static Real share(bool counts) { return counts ? 1 : 0; }

  const FusedPlan& plan_;
  const UniformRule<Real>& rule_;
  Seat& seat_;
  unsigned duties_ = 0;
  std::array<Patch, depth + 1> planes_{};  ///< Or the sums that will become them.
  std::array<Patch, depth> sums_{};
  double inflow_ = 0;
};

}  // namespace fdsolve::cuda

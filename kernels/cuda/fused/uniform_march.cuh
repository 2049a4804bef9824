#pragma once

#include "kernels/cuda/fused/seat.cuh"
#include "kernels/physics/uniform_rule.hpp"

namespace fdsolve::cuda {

/// Fused steps of the uniform rule, all in registers. When plane `z` arrives it climbs through
/// the levels: it finishes the sum for the plane below it, which finishes the next level's sum,
/// and so on. Level `t` then holds plane `z - t` after `t` steps. From the top level down, each
/// plane then gives way to the unfinished sum of the level beneath.
///
/// The registers are nearly all taken, and this order lets every value be updated where it is.
template <class Real, FusedShape shape>
class UniformMarch {
  using Seat = FusedSeat<Real, shape>;
  using Patch = typename Seat::Patch;
  using Row = typename Seat::Row;
  static constexpr int depth = shape.depth;
  static constexpr int width = Seat::width;
  static constexpr int rows = Seat::rows;

 public:
  FD_DEVICE UniformMarch(const FusedPlan& plan, const UniformRule<Real>& rule, Seat& seat)
      : layout_(plan.layout),
        rule_(rule),
        seat_(seat),
        west_tile_(!layout_.periodic[0] && seat.tile_x == 0),
        east_tile_(!layout_.periodic[0] && seat.tile_x + 1 == plan.x.count),
        y_face_tile_(!layout_.periodic[1] && (seat.tile_y == 0 || seat.tile_y + 1 == plan.y.count)),
        x_west_(west_tile_ ? seat.x : -1),
        east_column_(east_tile_ ? layout_.cells[0] - 1 - seat.x : -1) {
    if (y_face_tile_ && at_north()) seat.rims.use_own_north();
  }

  /// Returns the part of the heat through the faces that depends on the field.
  FD_DEVICE double run() {
    const bool closed = !layout_.periodic[2];
    const int top = closed ? layout_.cells[2] : std::numeric_limits<int>::max();
#pragma unroll 1
    for (int z = seat_.first_arrival(); z < seat_.end_arrival(); ++z) {
      seat_.receive(z);
      if (z < top) {
        climb<false>(z, 0);
      } else {
        climb<true>(z, z - top);
      }
      if (closed && (z < depth || z >= top - 1)) apply_z_faces(z);
      if (y_face_tile_) apply_y_faces(z);
      if (west_tile_ || east_tile_) apply_x_faces(z);
      seat_.rims.exchange();
      // A level has work if a stored cell depends on its plane.
      const int last_level = std::min((z - seat_.first_plane + depth) / 2, closed ? z : +depth);
      const int first_level = z < top ? 0 : z - top + 1;
      if (west_tile_ || east_tile_) {
        sum_planes<true>(first_level, last_level);
      } else {
        sum_planes<false>(first_level, last_level);
      }
    }
    return inflow_;
  }

 private:
  /// Past the z_max face, the level that has the last plane lets that plane's ghost climb instead.
  template <bool PastFace>
  FD_DEVICE void climb(int z, int ghost_level) {
#pragma unroll
    for (int t = 0; t <= depth; ++t) {
      if (PastFace && t < ghost_level) continue;
      Patch& plane = planes_[t];
      if (PastFace && t < depth && t == ghost_level) {
#pragma unroll
        for (Row& row : plane) row = ghost_row(t, 5, row);
      } else {
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          plane[j] = t == 0 ? seat_.arrived(j) : finish(plane[j], planes_[std::max(t - 1, 0)][j]);
        }
      }
      if (t < depth) {
        seat_.rims.first_row(t) = plane[0];
        seat_.rims.last_row(t) = plane[rows - 1];
      }
    }
#pragma unroll
    for (int j = 0; j < rows; ++j) seat_.store(z - depth, j, planes_[depth][j]);
  }

  FD_DEVICE Row finish(Row sum, const Row& above) const {
#pragma unroll
    for (int i = 0; i < width; ++i) sum.at[i] = rule_.finish(sum.at[i], above.at[i]);
    return sum;
  }

  template <bool XFaces>
  FD_DEVICE void sum_planes(int first_level, int last_level) {
#pragma unroll
    for (int t = depth - 1; t >= 0; --t) {
      if (t >= first_level && t <= last_level) sum_plane<XFaces>(t);
    }
  }

  template <bool XFaces>
  FD_DEVICE void sum_plane(int t) {
    const Patch& plane = planes_[t];
    const auto west_ghost = in_registers(rule_.ghost(t, 0), x_west_ == 0);
    const auto east_ghost = in_registers(rule_.ghost(t, 1), east_column_ >= 0);
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      const auto& own = plane[j].at;
      Real west = Seat::from_west(own[width - 1]);
      Real east = Seat::from_east(own[0]);
      if (XFaces && x_west_ == 0) west = west_ghost.of(own[0]);
      if (XFaces && east_column_ == width - 1) east = east_ghost.of(own[width - 1]);
      const Row south = j > 0 ? plane[std::max(j - 1, 0)] : seat_.rims.south(t);
      const Row north = j + 1 < rows ? plane[std::min(j + 1, rows - 1)] : seat_.rims.north(t);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        Real& begun = begun_[t][j].at[i];
        planes_[t + 1][j].at[i] = rule_.add_plane(
            rule_.add_centre(begun, own[i]), i > 0 ? own[std::max(i - 1, 0)] : west,
            i + 1 < width ? own[std::min(i + 1, width - 1)] : east, south.at[i], north.at[i]);
        begun = rule_.begin(t, own[i]);
      }
    }
  }

  /// Makes a ghost differ between threads, or the compiler would load it anew for every row.
  template <class Ghost>
  FD_DEVICE static Ghost in_registers(const Ghost& ghost, bool is_used) {
    return {share(is_used) * ghost.scale, share(is_used) * ghost.offset};
  }

  FD_DEVICE void apply_z_faces(int z) {
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      if (z != t) continue;
#pragma unroll
      for (int j = 0; j < rows; ++j) {
        const Row ghost = ghost_row(t, 4, planes_[t][j]);
#pragma unroll
        for (int i = 0; i < width; ++i) begun_[t][j].at[i] = rule_.begin(t, ghost.at[i]);
      }
    }
#pragma unroll 1
    for (int side = 4; side < side_count; ++side) {
      tally_z_face(z, side, is_upper(side) ? layout_.cells[2] - 1 : 0);
    }
  }

  /// Tallies the face on `side` if the level that holds `plane` is one of ours.
  FD_DEVICE void tally_z_face(int z, int side, int plane) {
    if (layout_.periodic[2] || !seat_.owns_plane(plane)) return;
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      if (z - t != plane) continue;
      Real total = 0;
#pragma unroll
      for (int j = 0; j < rows; ++j) {
        total = std::fma(share(seat_.owns_row(j)), owned_total(planes_[t][j]), total);
      }
      inflow_ -= rule_.face_loss(side) * total;
    }
  }

  FD_DEVICE bool at_north() const { return seat_.y + rows == layout_.cells[1]; }

  FD_DEVICE void apply_y_faces(int z) {
    if (seat_.y == 0) apply_y_face<2>(z);
    if (at_north()) apply_y_face<3>(z);
  }

  template <int side>
  FD_DEVICE void apply_y_face(int z) {
    constexpr int j = is_upper(side) ? rows - 1 : 0;
    Row by_column{};
#pragma unroll
    for (int t = 0; t < depth; ++t) {
      const Row& row = planes_[t][j];
      (is_upper(side) ? seat_.rims.own_north(t) : seat_.rims.own_south(t)) = ghost_row(t, side, row);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        by_column.at[i] = std::fma(share(seat_.owns_plane(z - t)), row.at[i], by_column.at[i]);
      }
    }
    inflow_ -= share(seat_.owns_row(j)) * rule_.face_loss(side) * owned_total(by_column);
  }

  /// A face in the middle of a patch has its ghosts in the next column.
  FD_DEVICE void apply_x_faces(int z) {
    if (west_tile_ && rule_.face_loss(0) != 0) tally_column(z, 0, 0, x_west_ == 0);
    if (!east_tile_) return;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if ((layout_.cells[0] - 1) % width != i) continue;
      if (rule_.face_loss(1) != 0) tally_column(z, 1, i, east_column_ == i);
      if (i + 1 == width || east_column_ != i) continue;
#pragma unroll
      for (int t = 0; t < depth; ++t) {
#pragma unroll
        for (Row& row : planes_[t]) row.at[std::min(i + 1, width - 1)] = rule_.ghost(t, 1).of(row.at[i]);
      }
    }
  }

  FD_DEVICE void tally_column(int z, int side, int i, bool at_face) {
    Real total = 0;
#pragma unroll
    for (int j = 0; j < rows; ++j) {
      Real in_row = 0;
#pragma unroll
      for (int t = 0; t < depth; ++t) {
        in_row = std::fma(share(seat_.owns_plane(z - t)), planes_[t][j].at[i], in_row);
      }
      total = std::fma(share(seat_.owns_row(j)), in_row, total);
    }
    inflow_ -= share(at_face) * rule_.face_loss(side) * total;
  }

  FD_DEVICE Row ghost_row(int t, int side, Row row) const {
#pragma unroll
    for (Real& value : row.at) value = rule_.ghost(t, side).of(value);
    return row;
  }

  FD_DEVICE Real owned_total(const Row& row) const {
    Real total = 0;
#pragma unroll
    for (int i = 0; i < width; ++i) total = std::fma(share(seat_.owns_column(i)), row.at[i], total);
    return total;
  }

  /// A factor costs less than a condition here: there are only seven predicate registers.
  FD_DEVICE static Real share(bool counts) { return counts ? 1 : 0; }

  const Layout& layout_;
  const UniformRule<Real>& rule_;
  Seat& seat_;
  bool west_tile_;
  bool east_tile_;
  bool y_face_tile_;
  int x_west_;       ///< 0 if the patch is at the x_min face.
  int east_column_;  ///< The patch's column that is at the x_max face, if it has that many.
  std::array<Patch, depth + 1> planes_{};  ///< Or the sums that will become them.
  std::array<Patch, depth> begun_{};       ///< The sums for the planes that come next.
  double inflow_ = 0;
};

}  // namespace fdsolve::cuda

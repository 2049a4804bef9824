#pragma once

#include "kernels/ops/live_terms.hpp"

namespace fdsolve {

/// A beam's energy at one place.
struct BeamSpot {
  /// Beyond this many radii or depths the intensity is lost in rounding.
  static constexpr double reach = 4.2;

  StepFields fields;
  Coverage region;
  const int* top;  ///< The highest solid cell of each column, or else one below the grid.
  std::array<double, 2> centre;
  double radius;
  double depth;
  double energy;
};

/// Gives each cell the exact integral of the Gaussian. It runs over runs of `Lanes` columns, which
/// share most of the error functions that this takes.
template <int Lanes>
struct ApplyBeam : BeamSpot {
  using Result = Sum;

  Box columns;

  Box runs() const {
    return columns.between(0, 0, divide_up(columns.size(0), Lanes)).between(2, 0, 1);
  }

  FD_INLINE void operator()(const Cell& run, Sum& added) const {
    const GridView& grid = fields.body.grid;
    const auto up_to = [&](int axis, int edge) {
      return std::erf(root_two * (grid.edges[axis][edge] - centre[axis]) / radius);
    };
    const int first = columns.low[0] + run[0] * Lanes;
    const int y = run[1];
    const int count = std::min(Lanes, columns.high[0] - first);
    const double along_y = (up_to(1, y + 1) - up_to(1, y)) / 2;
    std::array<double, Lanes> reaching{};
    double before = up_to(0, first);
    for (int lane = 0; lane < count; ++lane) {
      const double after = up_to(0, first + lane + 1);
      reaching[lane] = energy * ((after - before) / 2) * along_y;
      before = after;
    }
    const int* tops = top + Index{y} * grid.layout.cells[0] + first;
    for (int lane = 0, end = 0; lane < count; lane = end) {
      while (end < count && tops[end] == tops[lane]) ++end;
      absorb({first + lane, y, tops[lane]}, end - lane, &reaching[lane], added);
    }
  }

 private:
  static constexpr double root_two = 1.4142135623730951;

  /// In `count` columns that are level with the first.
  FD_INLINE void absorb(Cell first, int count, const double* reaching, Sum& added) const {
    const GridView& grid = fields.body.grid;
    const double surface = grid.edges[2][first[2] + 1];
    for (double absorbed = 0; first[2] >= grid.whole.low[2] && absorbed < 1; --first[2]) {
      const double below = surface - grid.edges[2][first[2]];
      const double by_now = below >= reach * depth ? 1 : std::erf(root_two * below / depth);
      for (int lane = 0; lane < count; ++lane) {
        const Cell cell{first[0] + lane, first[1], first[2]};
        const double share = region.box.contains(cell) ? region.share(fields.body, cell) : 0;
        if (share == 0) continue;
        fields.deposit(cell, share * reaching[lane] * (by_now - absorbed));
        added.value += share * reaching[lane] * (by_now - absorbed);
      }
      absorbed = by_now;
    }
  }
};

}  // namespace fdsolve

#pragma once

#include "kernels/cpu/window.hpp"
#include "kernels/physics/uniform_rule.hpp"

namespace fdsolve::cpu {

/// Steps planes of a window by the uniform rule.
template <class Real>
class UniformSweep {
 public:
  using Rule = UniformRule<Real>;
  static constexpr int deepest = 8;
  static constexpr int planes(int depth) { return 2 * depth + 1; }

  void start(const Window& /*window*/, const Rule& /*rule*/) {}
  void arrive(const Window& /*window*/, const Rule& /*rule*/, int /*z*/) {}

  /// Takes plane `z` from `step` steps to one more. The result replaces `below`.
  double step(const Window& window, const Rule& rule, int step, int z, Real* below, Real* centre,
              Real* above, Prefetcher<Real>& prefetcher) const {
    const double inflow = place_ghosts(window, rule, step, z, below, centre, above);
    sweep_rows(window, step + 1, prefetcher, below, [=, pitch = window.pitch](Index i) {
      return rule.weigh(step, {centre[i],
                               {centre[i - 1], centre[i + 1], centre[i - pitch], centre[i + pitch],
                                below[i], above[i]}});
    });
    return inflow;
  }

 private:
  static double place_ghosts(const Window& window, const Rule& rule, int step, int z, Real* below,
                             Real* centre, Real* above) {
    const std::array<Real*, side_count> ghosts{
        centre - 1, centre + 1, centre - window.pitch, centre + window.pitch, below, above};
    Box plane = window.needed(step + 1);
    plane.low[2] = z;
    plane.high[2] = z + 1;
    double inflow = 0;
    for (int side = 0; side < side_count; ++side) {
      if (window.layout.periodic[axis_of(side)]) continue;
      Box face = window.layout.box().layer(side);
      for (int axis = 0; axis < 3; ++axis) {
        if (axis == axis_of(side)) continue;
        face.low[axis] = plane.low[axis];
        face.high[axis] = plane.high[axis];
      }
      face = face.intersection(plane);
      if (face.empty()) continue;
      const auto ghost = rule.ghost(step, side);
      Real* beyond = ghosts[side];
      visit(window, face, [&](int i) { beyond[i] = ghost.of(centre[i]); });
      if (rule.face_loss(side) == 0) continue;
      double total = 0;
      visit(window, face.intersection(window.owned), [&](int i) { total += centre[i]; });
      inflow -= rule.face_loss(side) * total;
    }
    return inflow;
  }

  template <class Visit>
  static void visit(const Window& window, const Box& cells, const Visit& visit_offset) {
    if (cells.empty()) return;
    const int length = cells.size(0);
    const int end = window.offset(cells.low[0], cells.high[1]);
    for (int row = window.offset(cells.low[0], cells.low[1]); row < end; row += window.pitch) {
      if (length == 1) {
        visit_offset(row);
      } else {
        for (int i = row; i < row + length; ++i) visit_offset(i);
      }
    }
  }
};

}  // namespace fdsolve::cpu

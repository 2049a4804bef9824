#pragma once

#include "kernels/ops/balance.hpp"

// Transport through a sample whose lower face along an axis is at 1, and whose upper face at 0.

namespace fdsolve {

struct Transport {
  GridGraph<double> graph;
  GridView grid;
  int axis;
  ClusterMarks marks;  ///< Whether a cluster touches the lower face, and the upper.

  /// The weight between a cell and the lower (0) or the upper face.
  FD_INLINE double to_face(const Cell& cell, int end) const {
    return grid.is_last(cell, 2 * axis + end) ? graph.half_weight(axis, cell) : 0;
  }

  FD_INLINE bool percolates(int node) const { return marks.has(node, 0) && marks.has(node, 1); }
};

struct MarkFaces {
  Transport sample;
  int end;

  FD_INLINE void operator()(const Cell& cell) const {
    const int node = sample.graph.node(cell);
    if (sample.graph.has(node) && sample.to_face(cell, end) > 0) sample.marks.set(node, end);
  }
};

/// Sets the leaks, and a first guess that is right for an even material and for every cluster that
/// does not percolate.
struct StartTransport {
  struct Result {
    double volume = 0;
    double connected_volume = 0;
    double squared_drive = 0;  ///< The residual of a field of one half.

    FD_INLINE void merge(const Result& other) {
      volume += other.volume;
      connected_volume += other.connected_volume;
      squared_drive += other.squared_drive;
    }
  };

  Transport sample;
  double* values;
  double* leaks;

  FD_INLINE void operator()(const Cell& cell, Result& result) const {
    const int node = sample.graph.node(cell);
    if (!sample.graph.has(node)) return;
    const double volume =
        sample.graph.half_weight(sample.axis, cell) > 0 ? sample.grid.volume(cell) : 0;
    result.volume += volume;
    if (!sample.percolates(node)) {
      values[node] = sample.marks.has(node, 0) ? 1 : 0;
      leaks[node] = pinning_leak;
      return;
    }
    values[node] = (sample.grid.end(sample.axis) - sample.grid.centre(sample.axis, cell)) /
                   sample.grid.length(sample.axis);
    leaks[node] = sample.to_face(cell, 0) + sample.to_face(cell, 1);
    result.merge({0, volume, leaks[node] * leaks[node] / 4});
  }
};

/// Sets the residual. Returns its square, the dissipation, and the flow through the lower face. The
/// last two are equal in the end, but the dissipation's error is of second order.
struct BalanceTransport {
  using Result = Dots;
  Transport sample;
  const double* values;
  double* residual;

  FD_INLINE void operator()(const Cell& cell, Dots& sums) const {
    const int node = sample.graph.node(cell);
    if (!sample.graph.has(node)) return;
    residual[node] = 0;
    if (sample.graph.leak(node) == pinning_leak) return;
    const double own = values[node];
    const double entering = sample.to_face(cell, 0) * (1 - own);
    const double leaving = sample.to_face(cell, 1) * own;
    double left = entering - leaving;
    double dissipated = entering * (1 - own) + leaving * own;
    sample.graph.edges(cell, [&](int other, double weight) {
      const double rise = values[other] - own;
      left = std::fma(weight, rise, left);
      dissipated += weight * rise * rise / 2;
    });
    residual[node] = left;
    sums.merge({{left * left, dissipated, entering}});
  }
};

}  // namespace fdsolve

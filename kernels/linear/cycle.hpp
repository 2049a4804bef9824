#pragma once

#include "kernels/linear/matching.hpp"

// The operations of a multigrid cycle, in single precision, and of the conjugate gradients around
// it. Their scalars stay on the device, so that a whole iteration runs without the host.

namespace fdsolve {

/// Two Jacobi sweeps with these weights are the Chebyshev polynomial for the upper three quarters
/// of the spectrum.
constexpr float gentle_sweep = 0.56F;
constexpr float bold_sweep = 1.39F;

struct Dots {
  std::array<double, 3> of{};

  FD_INLINE void merge(const Dots& other) {
    for (int i = 0; i < 3; ++i) of[i] += other.of[i];
  }
};

FD_INLINE double ratio(double above, double below) { return below > 0 ? above / below : 0; }

FD_INLINE float invert(float diagonal) { return diagonal > 0 ? 1 / diagonal : 0; }

/// A level's right side. Setting it also takes the first sweep, from a guess of zero.
template <class Real>
struct RightSide {
  Real* values;
  float* swept;
  const float* inverse_diagonal;  ///< Null on the grid, where memory is dearer than arithmetic.

  FD_INLINE void set(int node, Real value, float inverse) const {
    values[node] = value;
    swept[node] = gentle_sweep * inverse * static_cast<float>(value);
  }

  FD_INLINE void set(int node, Real value) const { set(node, value, inverse_diagonal[node]); }
};

/// Runs over aggregates.
template <class Graph>
struct GatherLeaks {
  Graph graph;
  Aggregates aggregates;
  const float* lost;
  float* leaks;

  FD_INLINE void operator()(const Cell& place) const {
    float sum = lost[place[0]];
    aggregates.for_members(place[0], [&](int member) { sum += graph.leak(member); });
    leaks[place[0]] = sum;
  }
};

template <class Graph>
struct InvertDiagonal {
  struct Result {
    float least_leak = 1;  ///< As a share of the diagonal.
    FD_INLINE void merge(const Result& other) {
      least_leak = std::min(least_leak, other.least_leak);
    }
  };

  Graph graph;
  float* inverse;

  FD_INLINE void operator()(const Cell& place, Result& result) const {
    const int node = graph.node(place);
    if (!graph.has(node)) return;
    const float sum = diagonal(graph, place);
    if (inverse != nullptr) inverse[node] = invert(sum);
    if (sum > 0) result.merge({graph.leak(node) / sum});
  }
};

/// A Jacobi sweep, or with a weight of 0 the residual.
template <class Graph, class Real>
struct Sweep {
  Graph graph;
  RightSide<Real> right;
  float weight;
  const float* from;
  float* to;

  FD_INLINE const Graph& matrix() const { return graph; }
  FD_INLINE const float* vector() const { return from; }

  FD_INLINE void take(int node, const Row<float>& row) const {
    const float residual = static_cast<float>(right.values[node]) - row.product;
    to[node] =
        weight == 0 ? residual : std::fma(weight * invert(row.diagonal), residual, from[node]);
  }
};

/// Runs over aggregates.
struct Restrict {
  Aggregates aggregates;
  const float* residual;
  RightSide<float> coarse;

  FD_INLINE void operator()(const Cell& place) const {
    float sum = 0;
    aggregates.for_members(place[0], [&](int member) { sum += residual[member]; });
    coarse.set(place[0], sum);
  }
};

/// A coarse level's solution: one cycle's, or the best mix of two.
struct CoarseSolution {
  const float* last;
  const float* first;
  const Dots* dots;  ///< Of `Judge` for the two, or null.

  FD_INLINE std::array<float, 2> weights() const {
    if (dots == nullptr) return {0, 1};
    const double overlap = ratio(dots[1].of[2], dots[0].of[0]);
    const double energy = dots[1].of[0] - overlap * dots[1].of[2];
    // What is left of the second direction may be rounding alone.
    const double second = energy > 1e-5 * dots[1].of[0] ? dots[1].of[1] / energy : 0;
    return {static_cast<float>(ratio(dots[0].of[1], dots[0].of[0]) - overlap * second),
            static_cast<float>(second)};
  }
};

/// Runs over aggregates.
struct Prolong {
  Aggregates aggregates;
  CoarseSolution coarse;
  float* to;

  FD_INLINE void operator()(const Cell& place) const {
    const auto [first, last] = coarse.weights();
    const float value =
        last * coarse.last[place[0]] + (first != 0 ? first * coarse.first[place[0]] : 0);
    aggregates.for_members(place[0], [&](int member) { to[member] += value; });
  }
};

/// A direction's products with its image, with the right side, and with the image before.
template <class Graph, class Real>
struct Judge {
  using Result = Dots;
  Graph graph;
  const float* direction;
  const Real* right;
  float* image;  ///< Null if it is not to be kept.

  FD_INLINE const Graph& matrix() const { return graph; }
  FD_INLINE const float* vector() const { return direction; }

  FD_INLINE void take(int node, const Row<Real>& row, Dots& dots) const {
    const Real value = row.product;
    const double own = direction[node];
    dots.merge({{own * value, own * right[node], image != nullptr ? own * image[node] : 0}});
    if (image != nullptr) image[node] = static_cast<float>(value);
  }
};

/// Takes the first direction's share off a coarse level's right side.
struct Deflate {
  RightSide<float> right;
  const float* image;
  const Dots* dots;

  FD_INLINE void operator()(const Cell& place) const {
    const auto length = static_cast<float>(ratio(dots->of[1], dots->of[0]));
    right.set(place[0], right.values[place[0]] - length * image[place[0]]);
  }
};

struct SolveDirectly {
  int count;
  const double* inverse;
  const float* right;
  float* to;

  FD_INLINE void operator()(const Cell& place) const {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += inverse[i * count + place[0]] * right[i];
    to[place[0]] = static_cast<float>(sum);
  }
};

/// The outer iteration's vectors, on the grid, and its scalars. Those in single precision are 0 in
/// voids.
struct Krylov {
  struct Progress {
    double squared_residual = 0;
    double largest_change = 0;

    FD_INLINE void merge(const Progress& other) {
      squared_residual += other.squared_residual;
      largest_change = std::max(largest_change, other.largest_change);
    }
  };

  struct Scalars {
    double scale;  ///< The residual is kept divided by this, within single precision's range.
    Sum overlap;
    Dots dots;
    Progress progress;
  };

  GridGraph<double> graph;
  RightSide<double> residual;
  const float* preconditioned;
  float* direction;
  float* image;  ///< Of the direction; only good enough to turn the next one.
  double* solution;
  Scalars* scalars;
};

struct BeginIterations {
  Krylov at;

  FD_INLINE void operator()(const Cell& cell) const {
    const auto node = at.graph.node(cell);
    if (at.graph.cells.is_solid(node))
      at.residual.set(node, at.residual.values[node] / at.scalars->scale,
                      invert(static_cast<float>(diagonal(at.graph, cell))));
  }
};

struct MeasureOverlap {
  static constexpr bool is_short = true;
  using Result = Sum;
  Krylov at;

  FD_INLINE void operator()(const Cell& cell, Sum& sum) const {
    const Index node = at.graph.layout.index(cell);
    sum.value += double{at.preconditioned[node]} * at.image[node];
  }
};

/// Makes the new direction conjugate to the last, if there is one.
struct Turn {
  static constexpr bool is_short = true;
  Krylov at;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index node = at.graph.layout.index(cell);
    const auto share = static_cast<float>(ratio(at.scalars->overlap.value, at.scalars->dots.of[0]));
    at.direction[node] = at.preconditioned[node] - (share != 0 ? share * at.direction[node] : 0);
  }
};

struct Descend {
  using Result = Krylov::Progress;
  Krylov at;

  FD_INLINE const GridGraph<double>& matrix() const { return at.graph; }
  FD_INLINE const float* vector() const { return at.direction; }

  FD_INLINE void take(int node, const Row<double>& row, Result& progress) const {
    const double length = ratio(at.scalars->dots.of[1], at.scalars->dots.of[0]);
    const double change = length * at.scalars->scale * at.direction[node];
    at.image[node] = static_cast<float>(row.product);
    const double residual = std::fma(-length, row.product, at.residual.values[node]);
    at.solution[node] += change;
    at.residual.set(node, residual, invert(static_cast<float>(row.diagonal)));
    progress.merge({residual * residual, std::fabs(change)});
  }
};

}  // namespace fdsolve

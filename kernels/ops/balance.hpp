#pragma once

#include "kernels/linear/clusters.hpp"
#include "kernels/linear/cycle.hpp"
#include "kernels/ops/measure.hpp"

// The heat balance of each cell, as the residual and the leaks of a linear system. Heat flows are
// in the unit of the graph's weights.

namespace fdsolve {

/// What a cell stores in an implicit stage: `rate` times its heat capacity and change of state.
struct Storage {
  /// Melting at one temperature counts as this much warming, to keep the system finite.
  static constexpr double least_warming = 1e-7;

  BodyView body;
  FieldView start;
  FieldView state;
  double rate;
  /// The change counts from `start` plus this many times an earlier stage's change.
  double carried = 0;
  FieldView earlier;

  FD_INLINE double change(Index index) const {
    const double from = start.stored(index);
    return state.stored(index) - from -
           (carried != 0 ? carried * (earlier.stored(index) - from) : 0);
  }

  FD_INLINE double mass(const Cell& cell) const {
    return rate * body.material(body.index(cell)).base_capacity * body.grid.volume(cell);
  }

  FD_INLINE double warming(Index index, double at_state) const {
    return std::max(body.curve(index).at_state(at_state).warming_at(at_state),
                    double{least_warming});
  }
};

/// Starts the residual and the leaks from what is stored. In a steady solve
/// `storage.rate` is 0, and the temperature is given.
struct OpenBalance {
  Storage storage;
  FieldView temperature;
  double* factors;
  Index factor_stride;
  const std::array<double, 3>* usual_conductivity;  ///< By material.
  double* residual;
  double* leaks;

  FD_INLINE void operator()(const Cell& cell) const {
    const BodyView& body = storage.body;
    const Index index = body.index(cell);
    if (!body.cells.is_solid(index)) return;
    const double mass = storage.rate > 0 ? storage.mass(cell) : 0;
    residual[index] = mass > 0 ? -mass * storage.change(index) : 0;
    leaks[index] = mass;
    if (temperature.data != storage.state.data) {
      const double state = storage.state.value(index);
      temperature.store(index, body.curve(index).temperature(state) - temperature.reference);
      leaks[index] = mass / storage.warming(index, state);
    }
    if (factors == nullptr) return;
    const std::array<double, 3>& usual = usual_conductivity[body.cells.material(index)];
    for (int axis = 0; axis < 3; ++axis) {
      if (usual[axis] == 0) continue;
      factors[axis * factor_stride + index] =
          body.curve(index).conductivity(axis, temperature.value(index)) / usual[axis];
    }
  }
};

struct BalanceSums {
  double net = 0;    ///< Of the residual.
  double gross = 0;  ///< Of all but conduction, without its sign.
  double squares = 0;
  double largest = 0;
  double leak = 0;
  double leaked = 0;             ///< The leaks times the size of the temperature.
  double conducted_squares = 0;  ///< Of the diagonal times the stored temperature.

  FD_INLINE void merge(const BalanceSums& other) {
    net += other.net;
    gross += other.gross;
    squares += other.squares;
    largest = std::max(largest, other.largest);
    leak += other.leak;
    leaked += other.leaked;
    conducted_squares += other.conducted_squares;
  }
};

/// Adds conduction to the residual.
struct CloseBalance {
  using Result = BalanceSums;
  GridGraph<double> graph;
  FieldView temperature;  ///< In double precision.
  double* residual;

  FD_INLINE void operator()(const Cell& cell, BalanceSums& sums) const {
    const int node = graph.node(cell);
    if (!graph.has(node)) return;
    const double* values = temperature.as<double>();
    const double outer = residual[node];
    double left = outer;
    double weights = 0;
    graph.edges(cell, [&](int other, double weight) {
      left = std::fma(weight, values[other] - values[node], left);
      weights += weight;
    });
    residual[node] = left;
    const double leak = graph.leak(node);
    const double leaked = leak * (std::fabs(temperature.reference) + std::fabs(values[node]));
    const double conducted = weights * std::fabs(values[node]) + leaked;
    // Conduction cancels in the sum, so it is left out with its rounding.
    sums.merge({outer, std::fabs(outer), left * left, std::fabs(left), leak, leaked,
                conducted * conducted});
  }
};

/// Adds a change of temperature, `shift` plus any `changes`, to a stage's state. Newton's method
/// cannot see past a sharp bend of the curve, so a cell stops just behind one.
struct ChangeState {
  struct Result {
    double largest = 0;  ///< Of the changes of state, before any stop.
    double stored = 0;

    FD_INLINE void merge(const Result& other) {
      largest = std::max(largest, other.largest);
      stored += other.stored;
    }
  };

  Storage storage;
  double* changes;  ///< Left zeroed.
  double shift;

  FD_INLINE void operator()(const Cell& cell, Result& result) const {
    const Index index = storage.body.index(cell);
    if (!storage.body.cells.is_solid(index)) return;
    const double state = storage.state.value(index);
    double change = (changes != nullptr ? changes[index] : shift) / storage.warming(index, state);
    result.merge({std::fabs(change), changes != nullptr ? 0 : change * storage.mass(cell)});
    if (changes != nullptr) {
      changes[index] = 0;
      change = up_to_bend(storage.body.curve(index), state, change);
    }
    storage.state.as<double>()[index] += change;
  }

 private:
  FD_INLINE static double up_to_bend(const MaterialCurve<double>& curve, double state,
                                     double change) {
    const CurveSegment<double>* own = &curve.at_state(state);
    const CurveSegment<double>* end = &curve.at_state(state + change);
    const int step = change > 0 ? 1 : -1;
    for (const CurveSegment<double>* next = own; next != end;) {
      next += step;
      if (next->warming < 2 * own->warming && own->warming < 2 * next->warming) continue;
      const double bend = change > 0 ? next->start_state : next->end_state;
      return bend - state + step * 1e-13 * (std::fabs(bend) + std::fabs(change));
    }
    return change;
  }
};

/// The products that Aitken's method relaxes a steady solve by.
struct CompareChanges {
  using Result = Dots;
  Layout layout;
  const double* changes;
  const double* before;

  FD_INLINE void operator()(const Cell& cell, Dots& dots) const {
    const Index index = layout.index(cell);
    const double difference = changes[index] - before[index];
    dots.merge({{before[index] * difference, difference * difference, 0}});
  }
};

/// Adds a share of the changes to the values, and makes them the changes before.
struct Relax {
  Layout layout;
  double share;
  double* changes;
  double* before;
  double* values;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index index = layout.index(cell);
    values[index] += share * changes[index];
    before[index] = changes[index];
    changes[index] = 0;
  }
};

/// Marks the clusters that something cools.
struct MarkClusters {
  GridGraph<double> graph;
  ClusterMarks marks;

  FD_INLINE void operator()(const Cell& cell) const {
    const int node = graph.node(cell);
    if (!graph.has(node)) return;
    if (graph.leak(node) > 0) marks.set(node, 0);
  }
};

/// Lists the cells that no cooling reaches, and finds the first that is heated.
struct FindAdrift {
  struct Result {
    FindNonFinite::Result heated;
    Index count = 0;

    FD_INLINE void merge(const Result& other) {
      heated.merge(other.heated);
      count += other.count;
    }
  };

  GridGraph<double> graph;
  const double* residual;
  ClusterMarks marks;
  bool* is_adrift;

  FD_INLINE void operator()(const Cell& cell, Result& result) const {
    const int node = graph.node(cell);
    if (!graph.has(node) || marks.has(node, 0)) return;
    is_adrift[node] = true;
    ++result.count;
    if (residual[node] != 0) result.heated.merge({node, cell});
  }
};

/// A leak that holds a cell at its value, and takes it out of the coarse levels.
constexpr double pinning_leak = 1e30;

/// With `roots`, evens out each cluster that is adrift. Without, pins its cells.
struct HoldAdrift {
  Layout layout;
  const bool* is_adrift;
  const int* roots;
  double* values;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index index = layout.index(cell);
    if (!is_adrift[index] || (roots != nullptr && roots[index] == index)) return;
    values[index] = roots != nullptr ? values[roots[index]] : pinning_leak;
  }
};

}  // namespace fdsolve

#pragma once

#include <functional>

#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// Is called after each iteration of a long solve, with the relative residual. It may throw to stop
/// the solve.
using Watch = std::function<void(double)>;

struct SteadyOutcome {
  Index iterations = 0;
  double residual = 0;   ///< Relative to that of an even field.
  double imbalance = 0;  ///< Relative to the heat that passes through the body.
};

/// Sets the state to the steady one at time 0. Refuses a case that has none, and throws
/// std::runtime_error if the solve does not converge.
SteadyOutcome solve_steady(const Problem& problem, HeatState& state, const Watch& watch);

/// Two double-precision arrays for a solve: the state's own, if that is in double precision.
class SolveArrays {
 public:
  SolveArrays(const Problem& problem, HeatState& state) {
    const bool is_double = state.current().precision == Precision::float64;
    const Index size = problem.body().layout().size();
    own_ = Buffer<double>(problem.device(), is_double ? 0 : 2 * size);
    values = is_double ? state.current().as<double>() : own_.data();
    residual = is_double ? state.next().as<double>() : own_.data() + size;
  }

  double* values;
  double* residual;

 private:
  Buffer<double> own_;
};

}  // namespace fdsolve

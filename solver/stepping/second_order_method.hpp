#pragma once

#include "kernels/ops/stages.hpp"
#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// A method that takes long steps, one at a time, and says how good each is.
class SecondOrderMethod {
 public:
  struct Attempt {
    FieldView result;  ///< Valid until the next attempt. It has the state's reference.
    /// At its largest, about the error in degrees that steps of this length leave in the long run.
    Mix error;
    double added = 0;   ///< Joules.
    double missed = 0;  ///< By beams.
  };

  /// How well a step's own equations are to be solved.
  struct Accuracy {
    double tolerance;
    double range;  ///< Of the temperatures so far.
  };

  SecondOrderMethod() = default;
  SecondOrderMethod(const SecondOrderMethod&) = delete;
  SecondOrderMethod& operator=(const SecondOrderMethod&) = delete;
  virtual ~SecondOrderMethod() = default;

  /// Leaves the current state as it is. Gives nothing if the step could not be solved.
  virtual std::optional<Attempt> attempt(const Interval& step, const Accuracy& accuracy) = 0;

  /// Where an attempt that failed has left any numbers that are not finite.
  virtual FieldView last_work() const = 0;

  virtual double longest_step() const { return infinity; }
  virtual std::optional<Kernel> kernel() const { return std::nullopt; }
  virtual Index iterations() const { return 0; }
};

/// Two-stage singly diagonally implicit Runge-Kutta, which is L-stable.
std::unique_ptr<SecondOrderMethod> make_implicit_method(const Problem& problem, HeatState& state);

/// Runge-Kutta-Legendre super-time-stepping, from Euler steps of at most `stable_step`.
std::unique_ptr<SecondOrderMethod> make_super_method(const Problem& problem, HeatState& state,
                                                     double stable_step);

/// How many Euler steps make up a super-step.
int super_stages(double step, double stable_step);

}  // namespace fdsolve

#pragma once

#include "kernels/ops/stability.hpp"
#include "solver/model/forcing.hpp"
#include "solver/stepping/rule_runner.hpp"

namespace fdsolve {

/// Where a run is. Step `origin_step + n` ends at `origin_time + n * step_length`; with an adaptive
/// method, `step_length` is the one to try next.
struct Clock {
  double time = 0;
  Index step = 0;
  double origin_time = 0;
  Index origin_step = 0;
  double step_length = 0;
  double last_jump = 0;  ///< Of a boundary or source; the start counts as one.

  // For the adaptive methods.
  double opening_step = 0;   ///< The one to try after a jump.
  double lowest = infinity;  ///< Of all temperatures so far.
  double highest = -infinity;
};

inline bool is_stable(double step, const Stiffness& stiffness) {
  return step * stiffness.stable <= 1 + 1e-9;
}

/// The Euler step of a super-step need only be stable; one of its own must not overshoot either.
inline double super_stable_step(const Stiffness& stiffness) { return 0.9 / stiffness.stable; }

/// Decides the steps of a run, and what is due after each. All of it follows from the case and the
/// clock, so that a restart takes the same steps.
class Timeline {
 public:
  /// Refuses an explicit step that is not stable.
  Timeline(const Case& spec, const Stiffness& stiffness, Method method);

  const Forcing& forcing() const { return forcing_; }
  double stable_step() const { return stable_step_; }

  bool is_finished(const Clock& clock) const;

  /// From 0 to 1.
  double progress(const Clock& clock) const;

  /// The next steps: at most `most`, and none past anything that is due. Moves the clock past them.
  Steps advance(Clock& clock, Index most) const;

  /// The next time that a step must end at.
  double next_landing(double time) const;

  /// Sets the clock's time, to no later than the next landing.
  void move(Clock& clock, double time) const;

  /// For explicit steps that meet the tolerance between two landings.
  double longest_euler_step(const Interval& span, double last_jump) const;

  bool is_output(const Clock& clock) const;
  bool is_sample(const Clock& clock) const;

  /// Checkpoints never change the steps: one is due after the step that reaches its time.
  bool is_checkpoint(const Clock& before, const Clock& after) const;

 private:
  double step_towards(double target, double from, double last_jump) const;
  Index steps_until_due(const Clock& clock) const;

  const Case& spec_;
  Forcing forcing_;
  bool is_explicit_;
  double stable_step_;
  std::optional<double> fixed_step_;
  Schedule sampling_;
};

}  // namespace fdsolve

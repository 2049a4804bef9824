#pragma once

#include "kernels/ops/stability.hpp"
#include "solver/model/case.hpp"
#include "solver/stepping/rule_runner.hpp"

namespace fdsolve {

/// Where a run is. Step `origin_step + n` ends at `origin_time + n * step_length`.
struct Clock {
  double time = 0;
  Index step = 0;
  double origin_time = 0;
  Index origin_step = 0;
  double step_length = 0;
};

/// Decides the steps of a run, and what is due after each. All of it follows from the case and the
/// clock, so that a restart takes the same steps.
class Timeline {
 public:
  /// Refuses a step that is not stable.
  Timeline(const Case& spec, const Stiffness& stiffness);

  bool is_finished(const Clock& clock) const;

  /// From 0 to 1.
  double progress(const Clock& clock) const;

  /// The next steps: at most `most`, and none past anything that is due. Moves the clock past them.
  Steps advance(Clock& clock, Index most) const;

  bool is_output(const Clock& clock) const;
  bool is_sample(const Clock& clock) const;

  /// Checkpoints never change the steps: one is due after the step that reaches its time.
  bool is_checkpoint(const Clock& before, const Clock& after) const;

 private:
  double next_landing(double time) const;
  double step_towards(double target, double from) const;
  Index steps_until_due(const Clock& clock) const;

  const Case& spec_;
  double stable_step_;
  std::optional<double> fixed_step_;
  Schedule sampling_;
};

}  // namespace fdsolve

#pragma once

#include "solver/balance/effective.hpp"
#include "solver/run/step_control.hpp"
#include "solver/stepping/explicit_method.hpp"

namespace fdsolve {

/// A case on its way through time. It steps; its owner looks at it in between.
class Simulation {
 public:
  /// `spec` must outlive it. Call `start` or `resume` next.
  Simulation(const Case& spec, Device device);

  /// Sets the initial state, which for a steady or effective solve is the answer.
  void start(const std::function<void()>& after_iteration = [] {});

  /// After the state has been restored.
  void resume(const Clock& clock, const EnergyLedger& ledger);

  /// Takes a batch of steps: up to the next thing that is due, and short enough for a prompt stop.
  /// Batches do not depend on the wall clock, so a stop changes no sum's order.
  void advance();

  /// Throws if any cell's state is not finite.
  void require_finite() const;

  const Problem& problem() const { return problem_; }
  HeatState& state() { return state_; }
  const Timeline& timeline() const { return timeline_; }
  const Clock& clock() const { return clock_; }
  const EnergyLedger& ledger() const { return ledger_; }
  const Stiffness& stiffness() const { return stiffness_; }
  Method method() const { return method_; }

  /// None if the case runs on multigrid.
  std::optional<Kernel> kernel() const;

  /// Of the linear solves in this call of the program.
  Index iterations() const;

  const std::optional<SteadyOutcome>& steady() const { return steady_; }
  const std::vector<EffectiveAxis>& effective() const { return effective_; }

  /// After each iteration of those two.
  const std::vector<double>& residuals() const { return residuals_; }

  /// What `start` and the methods' set-up spent on solving.
  double start_seconds() const { return start_seconds_; }

 private:
  void prepare_method();

  Problem problem_;
  Stiffness stiffness_;
  Method method_;
  Timeline timeline_;
  HeatState state_;
  std::optional<ExplicitMethod> euler_;
  Index batch_ = 0;  ///< Of its steps.
  std::optional<StepControl> control_;
  std::optional<SteadyOutcome> steady_;
  std::vector<EffectiveAxis> effective_;
  std::vector<double> residuals_;
  double start_seconds_ = 0;
  Clock clock_;
  EnergyLedger ledger_;
};

}  // namespace fdsolve

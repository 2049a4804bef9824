#pragma once

#include "solver/run/timeline.hpp"
#include "solver/stepping/explicit_method.hpp"

namespace fdsolve {

/// A case on its way through time. It steps; its owner looks at it in between.
class Simulation {
 public:
  /// `spec` must outlive it. Call `start` or `resume` next.
  Simulation(const Case& spec, Device device);

  void start();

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
  Kernel kernel() const { return method_.kernel(); }

 private:
  Problem problem_;
  Timeline timeline_;
  HeatState state_;
  ExplicitMethod method_;
  Index batch_;
  Clock clock_;
  EnergyLedger ledger_;
};

/// The device that a case asks for, or the best there is. Refuses a case that it cannot hold.
Device choose_device(const Case& spec);

}  // namespace fdsolve

#pragma once

#include "solver/heat/energy.hpp"
#include "solver/run/timeline.hpp"
#include "solver/stepping/second_order_method.hpp"

namespace fdsolve {

/// Takes the steps of a second-order method: the case's own, or as long as the tolerance allows.
/// All that it remembers is in the clock.
class StepControl {
 public:
  StepControl(const Problem& problem, HeatState& state, const Timeline& timeline,
              std::unique_ptr<SecondOrderMethod> method)
      : problem_(problem), state_(state), timeline_(timeline), method_(std::move(method)) {}

  const SecondOrderMethod& method() const { return *method_; }

  /// One step.
  void advance(Clock& clock, EnergyLedger& ledger);

 private:
  struct Trial {
    SecondOrderMethod::Attempt attempt;
    double error;  ///< As a share of the range.
    double lowest;
    double highest;
  };

  std::optional<Trial> try_step(const Interval& step, double tolerance, const Clock& clock);
  [[noreturn]] void fail(double time, Index step) const;
  void accept(const Interval& step, const Trial& trial, Clock& clock, EnergyLedger& ledger);
  void take_fixed_step(const Interval& step, int splits, Clock& clock, EnergyLedger& ledger);
  void take_adaptive_step(Clock& clock, EnergyLedger& ledger);

  const Problem& problem_;
  HeatState& state_;
  const Timeline& timeline_;
  std::unique_ptr<SecondOrderMethod> method_;
};

}  // namespace fdsolve

#pragma once

#include "solver/heat/energy.hpp"
#include "solver/heat/source_batch.hpp"
#include "solver/stepping/rule_runner.hpp"

namespace fdsolve {

/// Forward Euler steps: passes of the rule, each followed by the live terms.
class ExplicitMethod {
 public:
  /// In joules.
  struct Heat {
    double added;
    double missed;  ///< By beams.
  };

  ExplicitMethod(const Problem& problem, HeatState& state, bool goes_step_by_step = false);

  Kernel kernel() const { return runner_->kernel(); }
  int usual_depth() const { return goes_step_by_step_ ? 1 : runner_->usual_depth(); }

  /// Returns when the device has finished.
  void advance(Steps steps, EnergyLedger& ledger);

  /// For the stages of another method.
  Heat step_once(const Interval& moment, double length, const FieldView& from, const FieldView& to);

 private:
  int pass(Steps steps, const FieldView& from, const FieldView& to);
  void apply_live_terms(const StepFields& fields, const Interval& interval);
  Heat collect();

  const Problem& problem_;
  HeatState& state_;
  bool goes_step_by_step_;
  std::unique_ptr<RuleRunner> runner_;
  std::array<double, side_count> face_strength_{1, 1, 1, 1, 1, 1};
  SourceBatch supply_;
  Tally live_;
  Tally beams_;
  double offered_ = 0;  ///< By beams.
};

}  // namespace fdsolve

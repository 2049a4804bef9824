#include <numbers>

#include "solver/balance/heat_balance.hpp"
#include "solver/linear/linear_solver.hpp"
#include "solver/stepping/second_order_method.hpp"

namespace fdsolve {
namespace {

/// Where in the step the first stage lies, and the weight of the second. Both stages then have one
/// matrix.
constexpr double lead = 1 - 1 / std::numbers::sqrt2;

/// The largest error of any decaying or driven mode, over the step times the difference between the
/// stages' slopes.
constexpr double error_constant = 0.065;

constexpr int most_rounds = 25;

/// Past this many cells, smaller coarse levels take about as long, as each of their extra
/// iterations is cheaper. They make room for the two arrays that a steady solve does without.
constexpr Index large_grid = Index{1} << 22;

class ImplicitMethod final : public SecondOrderMethod {
 public:
  ImplicitMethod(const Problem& problem, HeatState& state)
      : problem_(problem),
        device_(problem.device()),
        layout_(problem.body().layout()),
        owned_(problem.domain().owned()),
        state_(state),
        balance_(problem),
        is_linear_(!state.has_enthalpy() && !balance_.conduction().varies() &&
                   !balance_.radiates()) {
    // Its set-up needs memory for a while, so the arrays come after it.
    const Conduction& conduction = balance_.conduction();
    Multigrid multigrid(device_, conduction.rough(), conduction.border(),
                        problem.spec().grid.box().count() > large_grid);
    residual_ = field();
    stage_ = field();
    changes_ = field(!is_linear_);
    spare_ = field(state.current().precision != Precision::float64);
    temperature_ = field(state.has_enthalpy());
    solver_ =
        std::make_unique<LinearSolver>(conduction.exact(), std::move(multigrid), residual_.data(),
                                       is_linear_ ? stage_.data() : changes_.data());
  }

  FieldView last_work() const override { return view(residual_); }
  Index iterations() const override { return solver_->iterations(); }

  std::optional<Attempt> attempt(const Interval& step, const Accuracy& accuracy) override {
    const double length = step.end - step.start;
    const FieldView start = state_.current();
    const double joules = length * balance_.conduction().unit();
    Storage storage{problem_.body().view(), start, view(stage_), 1 / (lead * joules)};
    // The state's own scratch field, if that is in double precision.
    const FieldView first_stage = spare_.size() > 0 ? view(spare_) : state_.next();
    Attempt result{view(stage_),
                   {start,
                    {view(stage_), first_stage},
                    {error_constant / lead, -error_constant / (lead * lead)}}};
    const auto take_stage = [&](double position, double weight) {
      const auto sums = solve_stage({step.start, step.end, position}, storage, accuracy);
      if (!sums) return false;
      result.added += weight * joules * sums->added;
      result.missed += weight * joules * sums->missed;
      return true;
    };

    moved_ = 0;
    for_each(device_, owned_, StoreMix{layout_, {start}, view(stage_)});
    if (!take_stage(lead, 1 - lead)) return std::nullopt;
    copy_bytes(device_, first_stage.data, stage_.data(), stage_.size() * sizeof(double));
    storage.earlier = first_stage;
    storage.carried = (1 - lead) / lead;
    // A straight line is the better guess, unless it may run past a melting point.
    if (!state_.has_enthalpy())
      for_each(device_, owned_,
               StoreMix{layout_, {start, {first_stage}, {1 / lead}}, view(stage_)});
    moved_ /= lead;
    if (!take_stage(1, lead)) return std::nullopt;
    return result;
  }

 private:
  Buffer<double> field(bool is_needed = true) const {
    return Buffer<double>(device_, is_needed ? layout_.size() : 0);
  }

  FieldView view(const Buffer<double>& values) const {
    return {values.data(), Precision::float64, state_.current().reference};
  }

  /// The errors of all stages add up, so each may have only a share that shrinks with its change.
  double allowed_error(const Accuracy& accuracy) const {
    return 0.25 * accuracy.tolerance * std::sqrt(std::max(accuracy.range, moved_) * moved_);
  }

  /// Returns the sums at the solution.
  std::optional<HeatBalance::Sums> solve_stage(const Interval& moment, const Storage& storage,
                                               const Accuracy& accuracy) {
    const FieldView temperature = view(state_.has_enthalpy() ? temperature_ : stage_);
    const auto evaluate = [&] {
      return balance_.evaluate(moment, storage, temperature, residual_.data());
    };
    HeatBalance::Sums sums = evaluate();
    for (int round = 0; sums.norm() > sums.norm_floor(); ++round) {
      if (round == most_rounds || !solve_linear(sums, storage.rate, accuracy)) return std::nullopt;
      const double change =
          is_linear_
              ? 0
              : reduce_all(device_, owned_, ChangeState{storage, changes_.data(), 0}).largest;
      sums = evaluate();
      if (change <= 3 * allowed_error(accuracy)) break;
    }
    if (!std::isfinite(sums.squares)) return std::nullopt;
    // One shift of all temperatures takes up the residual's sum: no heat is lost however early the
    // iterations stopped.
    const double shift = sums.net / sums.leak;
    const double stored = reduce_all(device_, owned_, ChangeState{storage, nullptr, shift}).stored;
    sums.added -= shift * sums.leak - stored;
    return sums;
  }

  bool solve_linear(const HeatBalance::Sums& sums, double rate, const Accuracy& accuracy) {
    if (!is_linear_ || rate != refreshed_rate_ || balance_.leaks_vary_in_time()) solver_->refresh();
    refreshed_rate_ = rate;
    double largest = 0;
    double before = 0;
    const bool is_solved = solver_->solve(sums.norm(), [&](double residual, double change) {
      largest = std::max(largest, change);
      moved_ = std::max(moved_, change);
      // The changes shrink by about the same factor each time, and what is left is their sum.
      const double left =
          change * std::clamp(change < before ? change / (before - change) : 1, 0.25, 1.0);
      before = change;
      const double enough = std::max(allowed_error(accuracy), is_linear_ ? 0 : 0.05 * largest);
      return residual <= sums.norm_floor() / 4 || (left <= enough && residual <= sums.norm() / 3);
    });
    if (!is_solved) changes_.zero();
    return is_solved;
  }

  const Problem& problem_;
  Device device_;
  const Layout& layout_;
  Box owned_;
  HeatState& state_;
  HeatBalance balance_;
  bool is_linear_;
  Buffer<double> residual_;
  Buffer<double> stage_;
  Buffer<double> changes_;
  Buffer<double> spare_;
  Buffer<double> temperature_;
  std::unique_ptr<LinearSolver> solver_;
  double refreshed_rate_ = 0;
  double moved_ = 0;  ///< About the largest change of temperature in this step.
};

}  // namespace

std::unique_ptr<SecondOrderMethod> make_implicit_method(const Problem& problem, HeatState& state) {
  return std::make_unique<ImplicitMethod>(problem, state);
}

}  // namespace fdsolve

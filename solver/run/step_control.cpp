#include "solver/run/step_control.hpp"

namespace fdsolve {
namespace {

/// Of the tolerance. The error is only an estimate, and a poor one where the field has a kink.
constexpr double margin = 0.7;
constexpr double safety = 0.9;
constexpr double most_growth = 3;
constexpr int most_splits = 16;

/// A step this short, as a share of the time, is taken whatever its error: it has met a jump.
constexpr double shortest_step = 1e-8;

/// A fixed step's equations are solved this much better than the tolerance, so that its error is
/// the method's own.
constexpr double fixed_step_accuracy = 1e-4;

/// Soon after a jump the error is in fine modes, which die away before anyone looks. This bounds
/// what is left of it at the next landing.
double lasting_error(double error, const Interval& step, double last_jump, double landing) {
  const double length = step.end - step.start;
  const double age = step.end - last_jump;
  const double span = landing - last_jump;
  const double faded = error * age / span;
  // No mode, however strong, keeps more than this from the first three steps.
  return age < 3.01 * length ? std::min(faded, 0.5 * std::pow(length / span, 3)) : faded;
}

}  // namespace

void StepControl::advance(Clock& clock, EnergyLedger& ledger) {
  if (clock.lowest > clock.highest) {
    const FieldView temperature = state_.temperature();
    const Moments stored = problem_.body().measure_solid(temperature);
    clock.lowest = temperature.reference + stored.min;
    clock.highest = temperature.reference + stored.max;
  }
  if (problem_.spec().solve.step) {
    take_fixed_step(timeline_.advance(clock, 1).interval(0), 0, clock, ledger);
  } else {
    take_adaptive_step(clock, ledger);
  }
}

std::optional<StepControl::Trial> StepControl::try_step(const Interval& step, double tolerance,
                                                        const Clock& clock) {
  const auto attempt = method_->attempt(step, {tolerance, clock.highest - clock.lowest});
  if (!attempt) return std::nullopt;
  const BodyView& body = problem_.body().view();
  const auto [error, temperatures] =
      reduce_all(problem_.device(), problem_.domain().owned(),
                 MeasureError{body, attempt->error, attempt->result});
  if (!std::isfinite(temperatures.sum())) return std::nullopt;
  const double lowest = std::min(clock.lowest, temperatures.min);
  const double highest = std::max(clock.highest, temperatures.max);

  const FieldView state = state_.current();
  double rounding = 0;
  for (const double weight : attempt->error.weights) {
    rounding += 8 * std::fabs(weight) * epsilon_of(state.precision) *
                std::max(highest - state.reference, state.reference - lowest);
  }
  return Trial{*attempt, ratio(std::max(error - rounding, 0.0), highest - lowest), lowest, highest};
}

void StepControl::fail(double time, Index step) const {
  if (const std::optional<std::string> place = state_.find_non_finite(method_->last_work())) {
    throw std::runtime_error(fmt::format(
        "the {} or a heat flow is no longer a finite number in {}, in step {} (t = {:g})",
        problem_.spec().field_name, *place, step, time));
  }
  throw std::runtime_error(fmt::format(
      "step {} from t = {:g} s did not converge, however short it was made", step, time));
}

void StepControl::accept(const Interval& step, const Trial& trial, Clock& clock,
                         EnergyLedger& ledger) {
  const Layout& layout = problem_.body().layout();
  for_each(problem_.device(), problem_.domain().owned(),
           StoreMix{layout, {trial.attempt.result}, state_.next()});
  state_.gather(step.end - step.start);
  state_.swap();
  ledger.enter(trial.attempt.added, trial.attempt.missed);
  clock.lowest = trial.lowest;
  clock.highest = trial.highest;
}

void StepControl::take_fixed_step(const Interval& step, int splits, Clock& clock,
                                  EnergyLedger& ledger) {
  const double tolerance = fixed_step_accuracy * problem_.spec().solve.tolerance;
  if (const auto trial = try_step(step, tolerance, clock))
    return accept(step, *trial, clock, ledger);
  if (splits == most_splits) fail(step.start, clock.step);
  const double middle = (step.start + step.end) / 2;
  take_fixed_step({step.start, middle}, splits + 1, clock, ledger);
  take_fixed_step({middle, step.end}, splits + 1, clock, ledger);
}

void StepControl::take_adaptive_step(Clock& clock, EnergyLedger& ledger) {
  const bool gathers = !state_.gathered().empty();  // Those fields look all the time.
  const double tolerance = margin * problem_.spec().solve.tolerance;
  const double target = timeline_.next_landing(clock.time);
  const bool opens = clock.time == clock.last_jump;
  double wanted = clock.step == 0 ? target / 8 : opens ? clock.opening_step : clock.step_length;
  for (;;) {
    wanted = std::min(std::max(wanted, shortest_step * target), method_->longest_step());
    const double steps = std::ceil((target - clock.time) / wanted - 1e-6);
    const Interval step{clock.time,
                        steps <= 1 ? target : clock.time + (target - clock.time) / steps};
    const double length = step.end - step.start;
    const bool is_shortest = std::min(length, wanted) <= shortest_step * target;
    const double crookedness = timeline_.forcing().crookedness(step) / tolerance;
    const auto trial =
        crookedness <= 1 || is_shortest ? try_step(step, tolerance, clock) : std::nullopt;
    const double excess =
        std::max(crookedness,
                 trial ? (gathers ? trial->error
                                  : lasting_error(trial->error, step, clock.last_jump, target)) /
                             tolerance
                 : crookedness > 1 ? 0
                                   : 16);
    const double proposed = length * std::max(safety / std::sqrt(excess), 0.1);
    if (trial && (excess <= 1 || is_shortest)) {
      accept(step, *trial, clock, ledger);
      clock.step_length = std::min(proposed, std::max(most_growth * length, wanted));
      if (opens) clock.opening_step = clock.step_length;
      ++clock.step;
      timeline_.move(clock, step.end);
      return;
    }
    if (is_shortest) fail(clock.time, clock.step + 1);
    wanted = proposed;
  }
}

}  // namespace fdsolve

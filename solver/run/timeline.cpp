#include "solver/run/timeline.hpp"

#include <cmath>

namespace fdsolve {
namespace {

constexpr double safety = 0.9;
constexpr double same_time = 1e-12;  ///< Relative.
constexpr double same_step = 1e-6;   ///< In steps.
constexpr double most_steps = 1e15;
constexpr Index never = Index{1} << 60;

/// After steps of at most `h`, forward Euler's error a time `t` after a jump is below 0.271 h/t of
/// the range of the field, for every decaying mode.
constexpr double steps_per_tolerance = 0.28;

constexpr double default_rows = 100;
/// A sample reads the whole field, which takes as long as a few fused steps. On a large grid the
/// default ones keep this many steps apart.
constexpr Index large_grid = Index{1} << 22;
constexpr double large_grid_gap = 384;

double next_time(const Schedule& schedule, double time) {
  const double now = time * (1 + same_time);
  double next =
      schedule.every > 0 ? (std::floor(now / schedule.every) + 1) * schedule.every : infinity;
  const auto listed = std::ranges::upper_bound(schedule.times, now);
  return listed != schedule.times.end() ? std::min(next, *listed) : next;
}

bool is_due(const Schedule& schedule, const Clock& clock) {
  if (schedule.every_steps > 0 && clock.step % schedule.every_steps == 0) return true;
  return next_time(schedule, clock.time * (1 - 3 * same_time)) <= clock.time * (1 + same_time);
}

Index steps_left(const Schedule& schedule, Index step) {
  return schedule.every_steps > 0 ? schedule.every_steps - step % schedule.every_steps : never;
}

Schedule default_sampling(const Case& spec, double steps, bool counts_steps, bool is_explicit) {
  const double least_gap = is_explicit && spec.grid.box().count() > large_grid ? large_grid_gap : 1;
  if (!counts_steps) {
    const double rows =
        least_gap > 1 ? std::clamp(std::floor(steps / least_gap), 1.0, default_rows) : default_rows;
    return {.every = spec.solve.end.value() / rows};
  }
  const Index gap = std::llround(std::max(steps / default_rows, least_gap));
  // Whole numbers of fused passes.
  const Index multiple = !is_explicit ? 1 : gap >= 90 ? 24 : gap >= 18 ? 12 : 1;
  return {.every_steps = (gap + multiple / 2) / multiple * multiple};
}

}  // namespace

Timeline::Timeline(const Case& spec, const Stiffness& stiffness, Method method)
    : spec_(spec),
      forcing_(spec),
      is_explicit_(method == Method::euler),
      stable_step_(safety / stiffness.monotone),
      fixed_step_(spec.solve.step) {
  const SolveSettings& solve = spec.solve;
  if (spec.stencil || solve.steps == 0) {
    fixed_step_ = 1;
  } else if (solve.step && is_explicit_ && !is_stable(*solve.step, stiffness)) {
    solve.step_origin.refuse(
        "a step of {:g} s is over the stability limit of {:.6g} s. `method: implicit` has none",
        *solve.step, 1 / stiffness.stable);
  } else if (solve.steps && !solve.step) {
    if (std::isinf(stable_step_))
      solve.origin.refuse("nothing limits the step in this case, so `steps` needs a `step`");
    fixed_step_ = stable_step_;
  }
  const double steps = solve.steps ? static_cast<double>(*solve.steps)
                                   : solve.end.value() / fixed_step_.value_or(stable_step_);
  if (steps > most_steps && (is_explicit_ || fixed_step_))
    solve.origin.refuse("this would take {:.2g} steps", steps);
  sampling_ = spec.output.sampling.value_or(
      default_sampling(spec, steps, fixed_step_.has_value(), is_explicit_));
}

bool Timeline::is_finished(const Clock& clock) const {
  const SolveSettings& solve = spec_.solve;
  return solve.steps ? clock.step >= *solve.steps
                     : clock.time >= solve.end.value() * (1 - same_time);
}

double Timeline::progress(const Clock& clock) const {
  if (is_finished(clock)) return 1;
  const SolveSettings& solve = spec_.solve;
  return solve.steps ? static_cast<double>(clock.step) / static_cast<double>(*solve.steps)
                     : clock.time / solve.end.value();
}

double Timeline::next_landing(double time) const {
  const double end = spec_.solve.end.value_or(infinity);
  const double output = next_time(spec_.output.schedule, time);
  const double sample = next_time(sampling_, time);
  const double now = time * (1 + same_time);
  const double jump = fixed_step_ ? infinity : forcing_.next_jump(now);
  const double bend = fixed_step_ || is_explicit_ ? infinity : forcing_.next_bend(now);
  // Of times that differ only by rounding, the one that the user typed.
  const std::array times{end, output, sample, jump, bend};
  const double first = std::ranges::min(times) * (1 + same_time);
  return *std::ranges::find_if(times, [&](double one) { return one <= first; });
}

void Timeline::move(Clock& clock, double time) const {
  if (forcing_.next_jump(clock.time * (1 + same_time)) <= time * (1 + same_time))
    clock.last_jump = time;
  clock.time = time;
}

double Timeline::longest_euler_step(const Interval& span, double last_jump) const {
  const double tolerance = spec_.solve.tolerance;
  // The field lags half a step behind an input that changes.
  return std::min({stable_step_, tolerance * (span.end - last_jump) / steps_per_tolerance,
                   2 * safety * tolerance / forcing_.pace(span)});
}

double Timeline::step_towards(double target, double from, double last_jump) const {
  if (fixed_step_) return *fixed_step_;
  const double longest = longest_euler_step({from, target}, last_jump);
  return (target - from) / std::ceil((target - from) / longest);
}

Index Timeline::steps_until_due(const Clock& clock) const {
  const Schedule& checkpoints = spec_.checkpoint.schedule;
  const double to_checkpoint =
      (next_time(checkpoints, clock.time) - clock.time) / clock.step_length;
  return std::min(
      {steps_left(spec_.output.schedule, clock.step), steps_left(sampling_, clock.step),
       steps_left(checkpoints, clock.step), spec_.solve.steps.value_or(never) - clock.step,
       std::max<Index>(1,
                       std::llround(std::ceil(std::min(to_checkpoint, most_steps) - same_step)))});
}

Steps Timeline::advance(Clock& clock, Index most) const {
  const double target = next_landing(clock.time);
  const auto start_afresh = [&](double length) {
    clock.origin_time = clock.time;
    clock.origin_step = clock.step;
    clock.step_length = length;
  };
  // An automatic step is chosen anew for each landing, and after a restart that moved the landing.
  const bool has_landed = !fixed_step_ && next_landing(clock.origin_time) != target;
  if (has_landed || step_towards(target, clock.origin_time, clock.last_jump) != clock.step_length) {
    start_afresh(step_towards(target, clock.time, clock.last_jump));
  }
  const auto steps_to_target = [&] {
    return std::min((target - clock.origin_time) / clock.step_length, most_steps) -
           static_cast<double>(clock.step - clock.origin_step);
  };
  const double slack =
      same_step + same_time * (steps_to_target() + static_cast<double>(clock.step));
  if (steps_to_target() < 1 - slack) start_afresh(target - clock.time);  // One short step lands.

  const double remaining = steps_to_target();
  const Index count =
      std::min<Index>({most, steps_until_due(clock), std::llround(std::floor(remaining + slack))});
  const Steps steps{clock.origin_time, clock.step_length, clock.step - clock.origin_step, count};
  clock.step += count;
  move(clock,
       remaining - static_cast<double>(count) < slack ? target : steps.interval(count).start);
  return steps;
}

bool Timeline::is_output(const Clock& clock) const {
  const Schedule& schedule = spec_.output.schedule;
  return clock.step == 0 || is_finished(clock) || is_due(schedule, clock);
}

bool Timeline::is_sample(const Clock& clock) const {
  return is_output(clock) || is_due(sampling_, clock);
}

bool Timeline::is_checkpoint(const Clock& before, const Clock& after) const {
  const Schedule& schedule = spec_.checkpoint.schedule;
  const auto reached = [](const Clock& clock) {
    return clock.time + same_step * std::min(clock.step_length, clock.time);
  };
  return steps_left(schedule, before.step) <= after.step - before.step ||
         next_time(schedule, reached(before)) <= reached(after);
}

}  // namespace fdsolve

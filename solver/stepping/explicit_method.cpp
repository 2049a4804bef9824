#include "solver/stepping/explicit_method.hpp"

#include <utility>

namespace fdsolve {
namespace {

std::unique_ptr<RuleRunner> make_runner(const Problem& problem, bool goes_step_by_step) {
  const ComputeSettings& compute = problem.spec().compute;
  const Kernel kernel =
      goes_step_by_step && compute.kernel == Kernel::automatic ? Kernel::tiled : compute.kernel;
  if (const std::string why = why_unfit(problem.device(), kernel, problem.body().layout());
      !why.empty()) {
    compute.kernel_origin.refuse("{}", why);
  }
  switch (problem.plan().rule) {
    case StepPlan::Rule::uniform:
      return make_uniform_runner(problem, kernel);
    case StepPlan::Rule::composite:
      return make_composite_runner(problem, kernel);
    default:
      return make_general_runner(problem, kernel);
  }
}

}  // namespace

ExplicitMethod::ExplicitMethod(const Problem& problem, HeatState& state, bool goes_step_by_step)
    : problem_(problem),
      state_(state),
      goes_step_by_step_(goes_step_by_step || !problem.plan().live_surfaces.empty() ||
                         !problem.plan().live_sources.empty() || !problem.beams().empty() ||
                         !state.gathered().empty()),
      runner_(make_runner(problem, goes_step_by_step_)),
      supply_(problem, problem.plan().live_sources),
      live_(problem.device()),
      beams_(problem.device()) {
  // A raw stencil's stand-in material has conductivity, capacity and step 1.
  if (const auto& stencil = problem.spec().stencil) {
    for (int side = 0; side < side_count; ++side) {
      face_strength_[side] =
          stencil->beside[side] * std::pow(problem.spec().grid.width(axis_of(side), {}), 2);
    }
  }
}

void ExplicitMethod::advance(Steps steps, EnergyLedger& ledger) {
  while (steps.count > 0) {
    const int taken = pass(steps, state_.current(), state_.next());
    state_.gather(steps.length);
    state_.swap();
    steps.first += taken;
    steps.count -= taken;
  }
  const Heat heat = collect();
  ledger.enter(heat.added, heat.missed);
}

ExplicitMethod::Heat ExplicitMethod::step_once(const Interval& moment, double length,
                                               const FieldView& from, const FieldView& to) {
  pass({0, length, 0, 1, moment}, from, to);
  return collect();
}

int ExplicitMethod::pass(Steps steps, const FieldView& from, const FieldView& to) {
  if (goes_step_by_step_) steps.count = 1;
  const int taken = runner_->pass(steps, from, to);
  if (goes_step_by_step_)
    apply_live_terms({problem_.body().view(), from, to, steps.length}, steps.interval(0));
  return taken;
}

ExplicitMethod::Heat ExplicitMethod::collect() {
  const double deposited = ranks::sum(beams_.collect());
  return {runner_->collect_added() + ranks::sum(live_.collect()) + deposited,
          std::exchange(offered_, 0) - deposited};
}

void ExplicitMethod::apply_live_terms(const StepFields& fields, const Interval& interval) {
  const Device device = problem_.device();
  for (const int index : problem_.plan().live_surfaces) {
    const Surface& surface = problem_.surfaces()[index];
    accumulate(device, surface.positions(),
               ApplySurface{fields, surface.during(interval), face_strength_}, live_.slots());
  }
  supply_.apply(fields, interval, live_);
  for (const int index : problem_.plan().live_sources) {
    if (problem_.sources()[index].source().exchange.is_zero()) continue;
    const ApplySource source = problem_.sources()[index].exchange(fields, interval);

    accumulate(device, source.region.box, source, live_.slots());
  }
  for (const BeamSource& beam : problem_.beams()) offered_ += beam.apply(fields, interval, beams_);
}

}  // namespace fdsolve

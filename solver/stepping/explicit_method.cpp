#include "solver/stepping/explicit_method.hpp"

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

ExplicitMethod::ExplicitMethod(const Problem& problem, HeatState& state)
    : problem_(problem),
      state_(state),
      goes_step_by_step_(!problem.plan().live_surfaces.empty() ||
                         !problem.plan().live_sources.empty() || !problem.beams().empty() ||
                         !state.gathered().empty()),
      runner_(make_runner(problem, goes_step_by_step_)),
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
  double offered = 0;
  while (steps.count > 0) {
    const StepFields fields{problem_.body().view(), state_.current(), state_.next(), steps.length};
    Steps allowed = steps;
    if (goes_step_by_step_) allowed.count = 1;
    const int taken = runner_->pass(allowed, fields.before, fields.after);
    if (goes_step_by_step_) {
      offered += apply_live_terms(fields, steps.interval(0));
      gather_history(fields);
    }
    state_.swap();
    steps.first += taken;
    steps.count -= taken;
  }
  const double deposited = beams_.collect();
  const double added = runner_->collect_added() + live_.collect() + deposited;
  ledger.added += added;
  ledger.turnover += std::fabs(added);
  ledger.missed += offered - deposited;
}

double ExplicitMethod::apply_live_terms(const StepFields& fields, const Interval& interval) {
  const Device device = problem_.device();
  for (const int index : problem_.plan().live_surfaces) {
    const Surface& surface = problem_.surfaces()[index];
    accumulate(device, surface.positions(),
               ApplySurface{fields, surface.during(interval), face_strength_}, live_.slots());
  }
  for (const int index : problem_.plan().live_sources) {
    const ApplySource source = problem_.sources()[index].operation(fields, interval);
    if (source.density.factor == 0 && source.exchange.factor == 0) continue;
    accumulate(device, source.region.box, source, live_.slots());
  }
  double offered = 0;
  for (const BeamSource& beam : problem_.beams()) offered += beam.apply(fields, interval, beams_);
  return offered;
}

void ExplicitMethod::gather_history(const StepFields& fields) const {
  const auto& gathered = state_.gathered();
  if (gathered.empty()) return;
  const auto data = [&](OutputField field) {
    return gathered.contains(field) ? gathered.at(field).data() : nullptr;
  };
  const TemperatureUnit& unit = problem_.spec().unit;
  for_each(problem_.device(), problem_.spec().grid.box(),
           GatherHistory{fields, data(OutputField::peak), data(OutputField::dose),
                         data(OutputField::cooling_rate), unit.from_kelvin(273.15),
                         unit.kelvins_per_degree});
}

}  // namespace fdsolve

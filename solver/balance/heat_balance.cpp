#include "solver/balance/heat_balance.hpp"

namespace fdsolve {

HeatBalance::HeatBalance(const Problem& problem, double* residual)
    : problem_(problem),
      conduction_(problem),
      residual_(residual),
      heat_(problem.device()),
      beams_(problem.device()) {}

bool HeatBalance::radiates() const {
  return std::ranges::any_of(problem_.spec().boundaries,
                             [](const Boundary& one) { return !one.emissivity.is_zero(); });
}

bool HeatBalance::leaks_vary_in_time() const {
  const Case& spec = problem_.spec();
  return std::ranges::any_of(spec.boundaries, &Value::varies_in_time, &Boundary::transfer) ||
         std::ranges::any_of(spec.sources, &Value::varies_in_time, &Source::exchange);
}

StepFields HeatBalance::fields(const FieldView& temperature, double* to) const {
  return {problem_.body().view(), temperature, {to}, 1 / conduction_.unit(), conduction_.leaks()};
}

HeatBalance::Supply HeatBalance::add_supply(const Interval& moment, double* to) {
  const StepFields into = fields({}, to);
  for (const VolumeSource& source : problem_.sources()) {
    const ApplySource apply{into, source.coverage(), source.density(moment)};
    if (apply.density.factor != 0)
      accumulate(problem_.device(), apply.region.box, apply, heat_.slots());
  }
  double offered = 0;
  for (const BeamSource& beam : problem_.beams()) offered += beam.apply(into, moment, beams_);
  const double deposited = ranks::sum(beams_.collect());
  return {ranks::sum(heat_.collect()) + deposited, offered - deposited};
}

HeatBalance::Sums HeatBalance::evaluate(const Interval& moment, const Storage& storage,
                                        const FieldView& temperature, const double* known) {
  const Device device = problem_.device();
  const Domain& domain = problem_.domain();
  domain.exchange(device, storage.state);
  OpenBalance open = conduction_.opening();
  open.storage = storage;
  open.known = known;
  open.temperature = temperature;
  open.residual = residual_;
  for_each(device, domain.owned_and_beside(), open);
  if (known == nullptr) add_supply(moment, residual_);

  const StepFields into = fields(temperature, residual_);
  for (const Surface& surface : problem_.surfaces())
    accumulate(device, surface.positions(), ApplySurface{into, surface.during(moment)},
               heat_.slots());
  for (const VolumeSource& source : problem_.sources()) {
    if (source.source().exchange.is_zero()) continue;
    ApplySource apply = source.operation(into, moment);
    apply.density = {};
    accumulate(device, apply.region.box, apply, heat_.slots());
  }
  return {
      reduce_all(device, domain.owned(), CloseBalance{conduction_.exact(), temperature, residual_}),
      ranks::sum(heat_.collect())};
}

}  // namespace fdsolve

#include "solver/balance/heat_balance.hpp"

#include <numeric>

namespace fdsolve {
namespace {

std::vector<int> indices_below(std::size_t count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

HeatBalance::HeatBalance(const Problem& problem)
    : problem_(problem),
      conduction_(problem),
      supply_(problem, indices_below(problem.sources().size())),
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

HeatBalance::Sums HeatBalance::evaluate(const Interval& moment, const Storage& storage,
                                        const FieldView& temperature, double* residual) {
  const Device device = problem_.device();
  const Domain& domain = problem_.domain();
  domain.exchange(device, storage.state);
  OpenBalance open = conduction_.opening();
  open.storage = storage;
  open.temperature = temperature;
  open.residual = residual;
  for_each(device, domain.owned_and_beside(), open);

  const StepFields into{
      problem_.body().view(), temperature, {residual}, 1 / conduction_.unit(), conduction_.leaks()};
  supply_.apply(into, moment, heat_);
  double offered = 0;
  for (const BeamSource& beam : problem_.beams()) offered += beam.apply(into, moment, beams_);
  for (const Surface& surface : problem_.surfaces())
    accumulate(device, surface.positions(), ApplySurface{into, surface.during(moment)},
               heat_.slots());
  for (const VolumeSource& source : problem_.sources()) {
    if (source.source().exchange.is_zero()) continue;
    const ApplySource apply = source.exchange(into, moment);
    accumulate(device, apply.region.box, apply, heat_.slots());
  }
  const BalanceSums sums =
      reduce_all(device, domain.owned(), CloseBalance{conduction_.exact(), temperature, residual});
  const double deposited = problem_.beams().empty() ? 0 : ranks::sum(beams_.collect());
  return {sums, ranks::sum(heat_.collect()) + deposited, offered - deposited};
}

}  // namespace fdsolve

#include "solver/heat/energy.hpp"

namespace fdsolve {
namespace {

struct Content {
  double heat = 0;  ///< Above that at the state's reference.
  double capacity = 0;
  double unevenness = 0;
  double largest_value = 0;
};

Content measure_content(const Problem& problem, const HeatState& state) {
  const Body& body = problem.body();
  const std::vector<Moments> parts = body.measure_parts(state.current());
  Content content;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].weight() == 0) continue;
    const double capacity = body.materials()[body.parts()[i].material + 1].base_capacity;
    content.heat += capacity * parts[i].sum();
    content.capacity += capacity * parts[i].weight();
    content.largest_value = std::max({content.largest_value, -parts[i].min, parts[i].max});
  }
  const MeasureUnevenness unevenness{body.view(), state.current(), content.heat / content.capacity};
  content.unevenness = reduce_all(problem.device(), body.domain().owned(), unevenness).value;
  return content;
}

}  // namespace

EnergyLedger EnergyLedger::open(const Problem& problem, const HeatState& state) {
  if (!problem.spec().is_physical) return {};
  const Content content = measure_content(problem, state);
  return {.initial_reference = state.current().reference,
          .initial_content = content.heat,
          .initial_unevenness = content.unevenness};
}

EnergyBalance balance(const Problem& problem, const HeatState& state, const EnergyLedger& ledger,
                      double passing) {
  const Content content = measure_content(problem, state);
  const double stored = content.heat - ledger.initial_content +
                        (state.current().reference - ledger.initial_reference) * content.capacity;
  const double levelled = std::fabs(content.unevenness - ledger.initial_unevenness) / 2;
  const double moved = std::max({ledger.turnover, std::fabs(stored), levelled, passing});
  const double epsilon = epsilon_of(state.current().precision);
  const bool is_at_rest = moved <= 64 * epsilon * content.capacity * content.largest_value;
  return {ledger.added, stored, ledger.missed, is_at_rest ? 0 : (stored - ledger.added) / moved};
}

}  // namespace fdsolve

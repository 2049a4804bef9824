#include "io/output/summary.hpp"

#include <nlohmann/json.hpp>

#include "solver/parallel/launch.hpp"

namespace fdsolve {
namespace {

using Json = nlohmann::ordered_json;

Json with_spread(Json object, const Statistics::Spread& spread) {
  object.update({{"min", spread.min}, {"max", spread.max}, {"mean", spread.mean}});
  return object;
}

}  // namespace

const char* method_name(const Simulation& simulation) {
  const SolveType type = simulation.problem().spec().solve.type;
  return type == SolveType::transient ? method_names.at(static_cast<int>(simulation.method()))
                                      : solve_type_names.at(static_cast<int>(type));
}

const char* kernel_name(const Simulation& simulation) {
  const std::optional<Kernel> kernel = simulation.kernel();
  return kernel ? kernel_names.at(static_cast<int>(*kernel)) : "multigrid";
}

std::string Summary::json(const Simulation& simulation) const {
  const Case& spec = simulation.problem().spec();
  const Device device = simulation.problem().device();
  Json root{{"status", is_finished ? "finished" : "stopped"},
            {"device", device == Device::cuda ? "cuda" : "cpu"},
            {"kernel", kernel_name(simulation)},
            {"method", method_name(simulation)},
            {"precision", precision_names.at(static_cast<int>(spec.compute.precision))},
            {"ranks", ranks::launched()},
            {"cells", spec.grid.cells()},
            {"time", simulation.clock().time},
            {"steps", simulation.clock().step},
            {"iterations", simulation.iterations()},
            {"units", {{"temperature", spec.unit.name.empty() ? Json() : Json(spec.unit.name)}}},
            {"field", with_spread(Json::object(), statistics.field)},
            {"probes", Json::object()},
            {"regions", Json::object()},
            {"boundaries", Json::object()}};
  for (const auto& [name, value] : statistics.probes) root["probes"][name] = value;
  for (const auto& region : statistics.regions)
    root["regions"][region.name] = with_spread({{"volume", region.volume}}, region.values);
  for (const auto& boundary : statistics.boundaries) {
    Json flow{{"area", boundary.area}};
    if (boundary.heat_flow) flow["heat_flow"] = *boundary.heat_flow;
    root["boundaries"][boundary.name] = with_spread(flow, boundary.surface);
  }
  if (const auto& pool = statistics.melt_pool)
    root["melt_pool"] = {{"length", (*pool)[0]}, {"width", (*pool)[1]}, {"depth", (*pool)[2]}};
  if (energy) {
    root["energy"] = {
        {"added", energy->added}, {"stored", energy->stored}, {"imbalance", energy->imbalance}};
    if (!simulation.problem().beams().empty()) root["energy"]["lost"] = energy->missed;
  }
  if (spec.solve.type == SolveType::steady) {
    const SteadyOutcome& steady = simulation.steady().value();
    root["residual"] = steady.residual;
    root["energy"] = {{"added", 0}, {"stored", 0}, {"imbalance", steady.imbalance}};
  }
  for (const EffectiveAxis& one : simulation.effective()) {
    root["effective"][std::string(1, "xyz"[one.axis])] = {
        {"conductivity", one.conductivity},
        {"tortuosity", one.tortuosity ? Json(*one.tortuosity) : Json()},
        {"connected_fraction", one.connected_fraction},
        {"iterations", one.iterations}};
  }
  if (spec.solve.type == SolveType::effective) {
    for (const auto& [name, fraction] : phase_fractions(simulation.problem()))
      root["phase_fractions"][name] = fraction;
  }
  for (const auto& [name, lengths] : correlation_lengths) {
    root["correlations"][name]["length"] = {
        {"x", lengths[0]}, {"y", lengths[1]}, {"z", lengths[2]}};
  }
  if (!simulation.residuals().empty()) root["residuals"] = simulation.residuals();
  root["seconds"] = {{"setup", seconds.setup},
                     {"solve", seconds.solve},
                     {"output", seconds.output},
                     {"total", seconds.total}};
  root["cell_updates_per_second"] = updates_per_second;
  root["peak_memory_bytes"] = ranks::merged(peak_bytes(device), ranks::keep_most);
  return root.dump(2) + '\n';
}

std::optional<Clock> finished_clock(const std::string& json) {
  const Json root = Json::parse(json, nullptr, false);
  if (!root.is_object() || root.value("status", Json()) != "finished") return std::nullopt;
  return Clock{root.value("time", 0.0), root.value("steps", Index{0})};
}

}  // namespace fdsolve

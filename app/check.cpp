#include "app/check.hpp"

#include <fmt/ranges.h>

#include "app/console.hpp"
#include "io/output/analysis_series.hpp"
#include "solver/run/method_choice.hpp"
#include "solver/run/resources.hpp"

namespace fdsolve {
namespace {

/// Up to this many cells, the initial field is set and a steady solve is begun.
constexpr Index most_tried_cells = Index{1} << 24;

struct Begun : std::exception {};

std::string bytes_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.3g} MB", bytes / 1e6)
                     : fmt::format("{:.3g} GB", bytes / 1e9);
}

void print_grid(const Case& spec) {
  fmt::print("Grid: {} = {} cells\n", fmt::join(spec.grid.cells(), " x "), spec.grid.box().count());
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& line = spec.grid.axes[axis];
    const auto [finest, widest] = std::ranges::minmax(line.widths());
    fmt::print("  {} from {:g} to {:g} m in cells of {:.4g}{} m{}\n", "xyz"[axis],
               line.edges().front(), line.edges().back(), finest,
               line.is_even() ? "" : fmt::format(" to {:.4g}", widest),
               spec.grid.periodic[axis] ? ", periodic" : "");
  }
}

void print_contents(const Problem& problem) {
  fmt::print("Volumes of materials and regions:\n");
  const std::vector<Part>& parts = problem.body().parts();
  for (const Regions::Named& region : problem.regions().named()) {
    double volume = 0;
    for (int part = 0; part < std::ssize(parts); ++part)
      volume += region.parts.contains(part) ? parts[part].volume : 0;
    if (region.block == nullptr) fmt::print("  {:<20} {:.6g} m^3\n", region.name, volume);
  }
  if (!problem.surfaces().empty()) fmt::print("Areas of boundaries:\n");
  for (const Surface& surface : problem.surfaces()) {
    const std::string& name = surface.boundary().name;
    fmt::print("  {:<20} {:.6g} m^2\n", name.empty() ? surface.boundary().origin.text : name,
               surface.area());
  }
}

double beam_watts(const Source& source, const Interval& span) {
  double energy = 0;
  for (const Beam::Leg& leg : source.beam.value().path) {
    const Interval part{std::max(leg.start_time, span.start), std::min(leg.end_time, span.end)};
    if (part.end > part.start)
      energy += (part.end - part.start) *
                supplied(leg.power ? Value{*leg.power} : source.strength, part, source.scale);
  }
  return source.beam->absorptivity * energy / (span.end - span.start);
}

void print_sources(Simulation& simulation) {
  const Problem& problem = simulation.problem();
  const Case& spec = problem.spec();
  if (spec.sources.empty()) return;
  const Interval span = spec.solve.end ? Interval{0, *spec.solve.end} : Interval::steady();
  fmt::print("Sources, {}:\n", spec.solve.end ? "as means over the run" : "at the start");
  const auto print = [](const Source& source, const std::string& text) {
    fmt::print("  {:<20} {}\n", source.name.empty() ? source.origin.text : source.name, text);
  };
  for (const VolumeSource& source : problem.sources()) {
    if (!source.source().exchange.is_zero()) {
      print(source.source(), "an exchange, which follows the field");
      continue;
    }
    const ApplySource apply{{problem.body().view(), {}, simulation.state().next(), 1},
                            source.coverage(),
                            source.density(span)};
    Tally watts(Device::cpu);
    accumulate(Device::cpu, apply.region.box, apply, watts.slots());
    print(source.source(), flow_text(spec, watts.collect()));
  }
  for (const Source& source : spec.sources) {
    if (source.beam)
      print(source,
            fmt::format("{:.6g} W where the beam meets the solid", beam_watts(source, span)));
  }
}

void print_stable_step(const Simulation& simulation) {
  const Problem& problem = simulation.problem();
  const Stiffness& stiffness = simulation.stiffness();
  if (stiffness.monotone == 0) return;
  fmt::print("Stable explicit step: {:.4g} s, limited by {} '{}' in {}\n",
             simulation.timeline().stable_step(),
             stiffness.outward_share > 0.5 ? "a boundary or an exchange on" : "conduction in",
             problem.name_of_part(stiffness.where), problem.describe(stiffness.where));
}

void print_plans(const Simulation& simulation) {
  const Problem& problem = simulation.problem();
  const Case& spec = problem.spec();
  for (const Device device : {Device::cuda, Device::cpu}) {
    if (spec.compute.device.value_or(device) != device) continue;
    const Method method = choose_method(problem, simulation.stiffness(), device);
    const MemoryNeed need = memory_need(spec, method);
    fmt::print("On {}: method {}, memory {} and {} on the host for files, time roughly {}\n",
               device == Device::cuda ? "an H100 GPU" : "two CPU cores",
               spec.solve.type == SolveType::transient ? method_names.at(static_cast<int>(method))
                                                       : method_name(simulation),
               bytes_text(need.device), bytes_text(need.files),
               duration_text(estimate_seconds(problem, simulation.stiffness(), device, method)));
  }
}

}  // namespace

void check_case(const Case& spec) {
  print_grid(spec);
  // Arrays that are never written take no memory here, so a case for a large GPU can be checked.
  Simulation simulation(spec, Device::cpu);
  const Analyses analyses(simulation);
  try {
    if (spec.grid.box().count() <= most_tried_cells && spec.compute.kernel != Kernel::texture)
      simulation.start([] { throw Begun{}; });
  } catch (const Begun&) {  // NOLINT(bugprone-empty-catch): all that could refuse it has run.
  }
  if (spec.is_physical) print_contents(simulation.problem());
  print_sources(simulation);
  print_stable_step(simulation);
  print_plans(simulation);
  fmt::print("The case is sound.\n");
}

}  // namespace fdsolve

#include "solver/run/method_choice.hpp"

#include "solver/balance/conduction.hpp"
#include "solver/run/resources.hpp"
#include "solver/run/timeline.hpp"
#include "solver/stepping/second_order_method.hpp"

namespace fdsolve {
namespace {

/// The seconds of a piece of work. The choice depends on nothing that is timed, so a restart makes
/// it again.
struct Cost {
  double fixed;
  double per_cell;

  double on(double cells) const { return fixed + per_cell * cells; }
};

/// Measured on an H100 and on two Zen 3 cores. Only the ratios on one device matter.
struct Costs {
  std::array<Cost, 3> euler;  ///< By rule, fused where that can be.
  Cost unfused;               ///< What one step a pass adds.
  Cost live_term;             ///< With its cells or faces.
  Cost gathering;
  Cost mixing;
  Cost implicit;
  Cost hierarchy;
};

constexpr Costs on_gpu{{{{2e-6, 1.7e-12}, {4.5e-6, 3.7e-12}, {7e-6, 20e-12}}},
                       {1e-6, 4e-12},
                       {7e-6, 100e-12},
                       {5e-6, 15e-12},
                       {10e-6, 16e-12},
                       {1.4e-3, 2e-9},
                       {5e-3, 1.5e-9}};
constexpr Costs on_cpu{{{{0.3e-6, 0.4e-9}, {0.5e-6, 1.6e-9}, {0.5e-6, 8e-9}}},
                       {0, 1.8e-9},
                       {1e-6, 40e-9},
                       {0, 6e-9},
                       {1e-6, 2e-9},
                       {150e-6, 400e-9},
                       {1e-3, 250e-9}};

struct Counts {
  double euler_steps = 0;
  double long_steps = 0;
  double stages = 0;
  double end = 0;
};

/// Walks from landing to landing. A run with very many is taken to go on as it starts.
Counts count_steps(const Case& spec, const Stiffness& stiffness) {
  const double stable_step = super_stable_step(stiffness);
  if (spec.solve.steps || spec.solve.step) {
    const double step = spec.solve.step.value_or(0);
    const double steps =
        spec.solve.steps ? static_cast<double>(*spec.solve.steps) : spec.solve.end.value() / step;
    return {steps, steps, steps * super_stages(step, stable_step), steps * step};
  }
  const Timeline timeline(spec, stiffness, Method::super);
  const double accuracy = std::sqrt(spec.solve.tolerance);
  Counts counts;
  Clock clock;
  for (int landing = 0; landing < 2000 && !timeline.is_finished(clock); ++landing) {
    const Interval span{clock.time, timeline.next_landing(clock.time)};
    const double length = span.end - span.start;
    const double pace = timeline.forcing().pace(span) + 0.6 / (span.end - clock.last_jump);
    const double steps = std::ceil(length * pace / (3.5 * accuracy));
    const double super_steps = std::ceil(length * pace / (2 * accuracy));
    counts.euler_steps += std::ceil(length / timeline.longest_euler_step(span, clock.last_jump));
    counts.long_steps += steps;
    counts.stages += super_steps * super_stages(length / super_steps, stable_step);
    timeline.move(clock, span.end);
  }
  const double whole = spec.solve.end.value() / clock.time;
  return {counts.euler_steps * whole, counts.long_steps * whole, counts.stages * whole,
          *spec.solve.end};
}

double live_seconds(const Problem& problem, const Costs& costs) {
  double seconds = 0;
  const auto add = [&](Index count) { seconds += costs.live_term.on(static_cast<double>(count)); };
  for (const int index : problem.plan().live_surfaces) add(problem.surfaces()[index].face_count());
  for (const int index : problem.plan().live_sources)
    add(problem.sources()[index].whole().box.count());
  return seconds + static_cast<double>(problem.beams().size()) * costs.live_term.on(5000);
}

}  // namespace

double estimate_seconds(const Problem& problem, const Stiffness& stiffness, Device device,
                        Method method) {
  const Case& spec = problem.spec();
  const Counts counts = count_steps(spec, stiffness);
  const Costs& costs = device == Device::cuda ? on_gpu : on_cpu;
  const auto cells = static_cast<double>(Layout::padded(spec.grid.cells(), {}).size());
  const bool gathers = std::ranges::any_of(spec.output.fields, is_gathered);
  const bool melts =
      problem.has_material([](const Material& one) { return one.melting.has_value(); });
  const bool is_linear =
      !problem.has_material([](const Material& one) { return !one.is_linear(); });
  const double live = live_seconds(problem, costs);
  const double fused = costs.euler.at(static_cast<int>(problem.plan().rule)).on(cells);
  const double single = fused + costs.unfused.on(cells) + live;
  // A front that crosses cells, and gathered fields, keep the long steps short.
  const double more_steps = (melts ? 2.0 : 1.0) * (gathers ? 1.3 : 1.0);

  double solid = 0;
  for (const Part& part : problem.body().parts())
    solid += part.material >= 0 ? static_cast<double>(part.cells) : 0;
  // Implicit steps that are not far past the stable one need no coarse levels.
  const double depth = counts.end / counts.long_steps < 20 * super_stable_step(stiffness) ? 0.3 : 1;

  const double solving = (is_linear ? 1 : 2.5) * (depth * costs.implicit.on(solid) + 6 * live);
  // A steady solve takes about as many iterations as three implicit steps.
  const double solves = spec.solve.type == SolveType::effective
                            ? static_cast<double>(spec.solve.axes.size())
                        : spec.solve.starts_steady ? 1
                                                   : 0;
  const double start =
      solves * (costs.hierarchy.on(cells) + (is_linear ? 3 : 8) * costs.implicit.on(solid));
  if (method == Method::euler)
    return start + counts.euler_steps * (gathers    ? single + costs.gathering.on(cells)
                                         : live > 0 ? single
                                                    : fused);
  if (method == Method::super)
    return start +
           1.3 * counts.stages * std::sqrt(more_steps) * (single + live + costs.mixing.on(cells));
  return start + costs.hierarchy.on(cells) + counts.long_steps * more_steps * solving;
}

Method choose_method(const Problem& problem, const Stiffness& stiffness, Device device) {
  const Case& spec = problem.spec();
  const SolveSettings& solve = spec.solve;
  if (solve.method != Method::automatic) return solve.method;
  if (solve.step) return is_stable(*solve.step, stiffness) ? Method::euler : Method::implicit;
  if (solve.steps || spec.compute.kernel != Kernel::automatic) return Method::euler;

  const Layout& layout = problem.body().layout();
  const auto seconds = [&](Method method) {
    const bool fits = can_hold(spec, method, problem.device());
    const bool can_run = method == Method::euler
                             ? !Forcing(spec).is_opaque()
                             : fits && (method == Method::super || Conduction::can_number(layout));
    return can_run ? estimate_seconds(problem, stiffness, device, method) : infinity;
  };
  return std::ranges::min({Method::euler, Method::super, Method::implicit}, {}, seconds);
}

}  // namespace fdsolve

#include "solver/balance/effective.hpp"

#include "kernels/ops/transport.hpp"
#include "solver/balance/conduction.hpp"
#include "solver/linear/clusters.hpp"
#include "solver/linear/linear_solver.hpp"

namespace fdsolve {
namespace {

constexpr int most_rounds = 8;

double volume_of(const Grid& grid) {
  return grid.axes[0].length() * grid.axes[1].length() * grid.axes[2].length();
}

double mean_conductivity(const Problem& problem, int axis) {
  double sum = 0;
  for (const Part& part : problem.body().parts()) {
    if (part.material >= 0)
      sum += part.volume * problem.spec().materials[part.material].conductivity[axis].max();
  }
  return sum / volume_of(problem.spec().grid);
}

class EffectiveSolve {
 public:
  EffectiveSolve(const Problem& problem, const Conduction& conduction, const SolveArrays& arrays,
                 int axis)
      : problem_(problem),
        device_(problem.device()),
        conduction_(conduction),
        arrays_(arrays),
        sample_{conduction.exact(), problem.body().view().grid, axis, {}},
        rough_(conduction.rough()) {
    // The axis that is driven has faces, even if the grid wraps round it.
    sample_.graph.layout.periodic[axis] = rough_.layout.periodic[axis] = false;
    if (axis == problem.domain().axis())
      sample_.graph.reach = rough_.reach = rough_.reach.intersection(problem.domain().whole());
  }

  EffectiveAxis run(const Watch& watch) {
    const Case& spec = problem_.spec();
    const StartTransport::Result start = begin();
    EffectiveAxis result{.axis = sample_.axis,
                         .connected_fraction = ratio(start.connected_volume, start.volume)};
    if (start.connected_volume == 0) return result;
    const double flow = find_flow(std::sqrt(start.squared_drive), watch, result.iterations);
    const double length = spec.grid.axes[sample_.axis].length();
    result.conductivity = flow * conduction_.unit() * length * length / volume_of(spec.grid);
    result.tortuosity = mean_conductivity(problem_, sample_.axis) / result.conductivity;
    if (!spec.has_diffusivities) result.conductivity /= spec.unit.kelvins_per_degree;
    return result;
  }

 private:
  StartTransport::Result begin() const {
    const Clusters clusters(device_, problem_.domain(), conduction_.border(), rough_);
    Transport sample = sample_;
    sample.marks = clusters.marks();
    for (int end = 0; end < 2; ++end)
      for_each(device_, sample.grid.whole.layer(2 * sample.axis + end).intersection(rough_.box()),
               MarkFaces{sample, end});
    clusters.share_marks();
    return reduce_all(device_, rough_.box(),
                      StartTransport{sample, arrays_.values, conduction_.leaks()});
  }

  /// The dissipation, which is the flow. Where a good conductor lies on the faces, a residual that
  /// meets the tolerance can still be much of that; then the flow through a face disagrees.
  double find_flow(double drive, const Watch& watch, Index& iterations) const {
    const double tolerance = problem_.spec().solve.tolerance;
    std::optional<LinearSolver> solver;
    double last_norm = infinity;
    for (int round = 0;; ++round) {
      problem_.domain().exchange(device_, {arrays_.values});
      const auto [squares, dissipation, entering] =
          reduce_all(device_, rough_.box(),
                     BalanceTransport{sample_, arrays_.values, arrays_.residual})
              .of;
      const double norm = std::sqrt(squares);
      const double mismatch = std::fabs(entering / dissipation - 1);
      const bool has_stalled = norm > last_norm / 2;
      if (norm == 0 ||
          ((norm <= tolerance * drive || has_stalled) && mismatch <= std::max(1e-4, tolerance)))
        return dissipation;
      if (round == most_rounds || !std::isfinite(norm)) {
        throw std::runtime_error(fmt::format(
            "the solve along {} did not converge: after {} iterations the residual is {:.2g}, and "
            "two measures of the flow differ by {:.2g}",
            "xyz"[sample_.axis], iterations, norm / drive, mismatch));
      }
      if (!solver)
        solver
            .emplace(sample_.graph, Multigrid(device_, rough_, conduction_.border()),
                     arrays_.residual, arrays_.values)
            .refresh();
      const double enough = std::clamp(0.9 * tolerance * drive, 1e-14 * norm, 0.03 * norm);
      solver->solve(norm, [&](double residual, double /*change*/) {
        watch(residual / drive);
        return residual <= enough;
      });
      iterations = solver->iterations();
      last_norm = norm;
    }
  }

  const Problem& problem_;
  Device device_;
  const Conduction& conduction_;
  const SolveArrays& arrays_;
  Transport sample_;
  GridGraph<float> rough_;
};

}  // namespace

std::vector<EffectiveAxis> solve_effective(const Problem& problem, HeatState& state,
                                           const Watch& watch) {
  if (problem.has_material(&Material::conductivity_varies)) {
    problem.spec().solve.origin.refuse(
        "an effective conductivity needs conductivities that do not change with temperature");
  }
  const Conduction conduction(problem);
  const SolveArrays arrays(problem, state);
  std::vector<EffectiveAxis> results;
  for (const int axis : problem.spec().solve.axes)
    results.push_back(EffectiveSolve(problem, conduction, arrays, axis).run(watch));
  state.adopt({arrays.values});
  return results;
}

std::vector<std::pair<std::string, double>> phase_fractions(const Problem& problem) {
  const Case& spec = problem.spec();
  std::vector<std::pair<std::string, double>> fractions;
  const std::vector<Part>& parts = problem.body().parts();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].cells == 0) continue;
    const std::string& name =
        parts[i].material < 0 ? spec.voids[i] : spec.materials[parts[i].material].name;
    auto known = std::ranges::find(fractions, name, &std::pair<std::string, double>::first);
    if (known == fractions.end()) known = fractions.insert(known, {name, 0});
    known->second += parts[i].volume / volume_of(spec.grid);
  }
  return fractions;
}

}  // namespace fdsolve

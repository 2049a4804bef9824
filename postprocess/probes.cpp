#include "postprocess/probes.hpp"

namespace fdsolve {
namespace {

/// The cells' faces are up to half a cell from a curved surface, so a point that near the solid
/// counts as on it.
ProbeSite place(const Problem& problem, const Probe& probe) {
  const Grid& grid = problem.spec().grid;
  Cell home{};
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& line = grid.axes[axis];
    home[axis] = line.cell_at(probe.position[axis]);
    if (std::fabs(probe.position[axis] - line.centre(home[axis])) >
        line.widths()[home[axis]] * (0.5 + Axis::tolerance)) {
      probe.origin.refuse("the probe is outside the grid, which runs from {:g} to {:g} m along {}",
                          line.edges().front(), line.edges().back(), "xyz"[axis]);
    }
  }
  std::optional<ProbeSite> best;
  double nearest = infinity;
  for (int corner = 0; corner < 8; ++corner) {
    ProbeSite site{home, {}};
    double distance = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Axis& line = grid.axes[axis];
      const double from_home =
          (probe.position[axis] - line.centre(home[axis])) / line.widths()[home[axis]];
      if ((corner >> axis & 1) != 0) {
        site.cell[axis] += from_home > 0 ? 1 : -1;
        distance +=
            std::fabs(from_home) > Axis::tolerance ? 0.5 - std::fabs(from_home) + 1e-3 : infinity;
      }
      const int cell = std::clamp(site.cell[axis], 0, line.cells() - 1);
      site.offset[axis] = std::clamp(
          2 * (probe.position[axis] - line.centre(cell)) / line.widths()[cell], -1.0, 1.0);
    }
    if (distance < nearest && grid.box().contains(site.cell) &&
        problem.body().kind_at(site.cell) >= problem.body().view().cells.first_solid) {
      nearest = distance;
      best = site;
    }
  }
  if (!best) probe.origin.refuse("the probe is in a void, outside the solid");
  return *best;
}

}  // namespace

Probes::Probes(const Problem& problem) : problem_(problem) {
  const std::vector<Probe>& probes = problem.spec().output.probes;
  std::vector<ProbeSite> sites;
  for (std::size_t number = 0; number < probes.size(); ++number) {
    const ProbeSite site = place(problem, probes[number]);
    if (!problem.domain().slab().contains(site.cell)) continue;
    sites.push_back({problem.domain().local(site.cell), site.offset});
    numbers_.push_back(number);
  }
  numbers_ = ranks::joined(numbers_);
  sites_ = Buffer<ProbeSite>(problem.device(), sites);
  values_ = Buffer<double>(problem.device(), sites.size());
}

std::vector<double> Probes::read(HeatState& state, double time) const {
  if (numbers_.empty()) return {};
  const FaceReader faces{problem_.body().view(), problem_.surfaces_at(time),
                         state.temperature_with_halo()};
  for_each(problem_.device(), Box::line(static_cast<int>(sites_.size())),
           ReadProbes{faces, sites_.data(), values_.data()});
  const std::vector<double> by_rank = ranks::joined(values_.download());
  std::vector<double> values(by_rank.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[numbers_[i]] = by_rank[i];
  return values;
}

}  // namespace fdsolve

#include "postprocess/probes.hpp"

namespace fdsolve {
namespace {

bool is_solid(const Body& body, const Cell& cell) {
  const CellMap& cells = body.view().cells;
  if (!body.has_voids()) return true;
  Kind kind = 0;
  copy_bytes(body.device(), &kind, cells.kinds + body.layout().index(cell), 1);
  return kind >= cells.first_solid;
}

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
        is_solid(problem.body(), site.cell)) {
      nearest = distance;
      best = site;
    }
  }
  if (!best) probe.origin.refuse("the probe is in a void, outside the solid");
  return *best;
}

}  // namespace

Probes::Probes(const Problem& problem)
    : problem_(problem), values_(problem.device(), problem.spec().output.probes.size()) {
  std::vector<ProbeSite> sites;
  for (const Probe& probe : problem.spec().output.probes) sites.push_back(place(problem, probe));
  sites_ = Buffer<ProbeSite>(problem.device(), sites);
}

std::vector<double> Probes::read(const FieldView& temperature, double time) const {
  if (sites_.size() == 0) return {};
  const FaceReader faces{problem_.body().view(), problem_.surfaces_at(time), temperature};
  for_each(problem_.device(), {{}, {static_cast<int>(sites_.size()), 1, 1}},
           ReadProbes{faces, sites_.data(), values_.data()});
  return values_.download();
}

}  // namespace fdsolve

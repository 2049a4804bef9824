#include "solver/heat/problem.hpp"

namespace fdsolve {

Domain domain_of(const Case& spec) {
  const SolveSettings& solve = spec.solve;
  const bool may_fuse =
      solve.steps != 0 && (solve.method == Method::automatic || solve.method == Method::euler);
  return {spec.grid.cells(), spec.grid.periodic, may_fuse ? max_depth : 1};
}

Problem::Problem(const Case& spec, Device device)
    : spec_(spec), domain_(domain_of(spec)), patches_(device, 2 * spec.boundaries.size()) {
  PartMap map = paint_parts(spec, domain_);
  regions_ = std::make_unique<Regions>(spec, map);
  const std::vector<Patch> patches = find_patches(spec, map);
  for (std::size_t i = 0; i < patches.size(); ++i) {
    surfaces_.emplace_back(spec, spec.boundaries[i], patches[i], domain_, device);
  }
  for (const Source& source : spec.sources) {
    if (source.beam) {
      beams_.emplace_back(spec, source, *regions_, map, device);
    } else {
      sources_.emplace_back(spec, source, *regions_, map, device);
    }
  }
  plan_ = plan_steps(spec, map, patches, surfaces_, sources_);
  std::vector<Kind> part_of_kind;
  for (const CellKind& kind : plan_.kinds) part_of_kind.push_back(static_cast<Kind>(kind.part));
  body_ = std::make_unique<Body>(spec, device, std::move(map), part_of_kind);
}

std::vector<int> Problem::materials_of_kinds() const {
  std::vector<int> materials;
  for (const CellKind& kind : plan_.kinds)
    materials.push_back(body().parts()[kind.part].material + 1);
  return materials;
}

double Problem::even_conductance(int axis, int first, int second) const {
  const auto conductivity = [&](int material) {
    return body().segments()[body().materials()[material].first_segment].conductivity[axis];
  };
  const double width = spec_.grid.width(axis, {});
  const double contact = body().contact_resistance()[first * body().materials().size() + second];
  return series_conductance(conductivity(first), width, conductivity(second), width, contact) /
         width;
}

std::string Problem::describe(const Cell& cell) const {
  const auto& axes = spec_.grid.axes;
  return fmt::format("cell ({}, {}, {}) at ({:g}, {:g}, {:g}) m", cell[0], cell[1], cell[2],
                     axes[0].centre(cell[0]), axes[1].centre(cell[1]), axes[2].centre(cell[2]));
}

std::string Problem::name_of_part(const Cell& cell) const {
  const Part& part = body().parts()[plan_.kinds[body().kind_at(cell)].part];
  return part.name.empty() ? spec_.materials[part.material].name : part.name;
}

SurfacesView Problem::show(const std::vector<PatchView>& patches) const {
  patches_.upload(patches);
  return {patches_.data(), static_cast<int>(patches.size()),
          spec_.solve.type == SolveType::effective ? spec_.solve.axes.back() : -1};
}

SurfacesView Problem::surfaces_at(double time) const {
  std::vector<PatchView> patches;
  for (const Surface& surface : surfaces_) {
    patches.push_back(surface.during({time, time}));
    if (const PatchView beside = surface.beside(patches.back().law); beside.count > 0)
      patches.push_back(beside);
  }
  return show(patches);
}

CoveredCells Problem::cover(const Region& region, Holding holding,
                            const FieldView& any_field) const {
  CoveredCells cells = regions_->cover(region, holding);
  cells.move_to(device());
  const bool is_whole_parts = !region.shape && !cells.whole.box.empty();
  if (!is_whole_parts && reduce_all(device(), cells.coverage.box,
                                    MeasureRegion{body().view(), cells.coverage, any_field})
                                 .weight() == 0) {
    region.origin.refuse("the region holds the centre of no solid cell");
  }
  return cells;
}

Stiffness Problem::stiffness() const {
  std::vector<MaterialBounds> bounds(1);
  for (const Material& material : spec_.materials) {
    const auto& k = material.conductivity;
    bounds.push_back({{k[0].max(), k[1].max(), k[2].max()}, material.least_capacity()});
  }
  std::vector<PatchView> patches;
  for (const Surface& surface : surfaces_) patches.push_back(surface.stiffest());
  std::vector<ExchangeBound> exchanges;
  for (const VolumeSource& source : sources_) {
    if (!source.source().exchange.is_zero())
      exchanges.push_back({source.coverage(), source.stiffest(device())});
  }
  const Buffer<MaterialBounds> device_bounds(device(), bounds);
  const Buffer<ExchangeBound> device_exchanges(device(), exchanges);
  const MeasureStiffness measure{body().view(), show(patches), device_bounds.data(),
                                 device_exchanges.data(), static_cast<int>(exchanges.size())};

  const Box grid = spec_.grid.box();
  const bool fills_grid = std::ranges::count(body().parts(), grid.count(), &Part::cells) > 0;
  const auto in = [&](const Box& box) {
    Stiffness found = reduce(device(), domain_.own_part(box), measure);
    found.where = domain_.global(found.where);
    return ranks::merged(found);
  };
  if (!fills_grid || !spec_.grid.is_uniform() || !exchanges.empty()) return in(grid);
  // All inner cells are alike.
  const Cell middle{grid.high[0] / 2, grid.high[1] / 2, grid.high[2] / 2};
  Stiffness stiffness = in(Box::around(middle));
  for (int side = 0; side < side_count; ++side) stiffness.merge(in(grid.layer(side)));
  return stiffness;
}

}  // namespace fdsolve

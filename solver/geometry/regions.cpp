#include "solver/geometry/regions.hpp"

#include "solver/geometry/cell_spans.hpp"

namespace fdsolve {
namespace {

double overlap(const Axis& line, int cell, double from, double to) {
  const double share = (std::min(to, line.edges()[cell + 1]) - std::max(from, line.edges()[cell])) /
                       line.widths()[cell];
  return share > 1 - 1e-9 ? 1 : std::max(share, 0.0);
}

/// Lines that stand for strips of the cells on one axis: several to a cell, and many across the
/// shape even if it is smaller than a cell.
struct Strips {
  std::vector<double> positions;
  std::vector<int> cells;
  std::vector<double> shares;

  Strips(const Axis& line, int first, int end, double from, double to) {
    for (int cell = first; cell < end; ++cell) {
      const double low = std::max(from, line.edges()[cell]);
      const double high = std::min(to, line.edges()[cell + 1]);
      const int count = std::max(2, static_cast<int>(std::ceil(256 * (high - low) / (to - from))));
      for (int strip = 0; strip < count; ++strip) {
        positions.push_back(low + (strip + 0.5) * (high - low) / count);
        cells.push_back(cell);
        shares.push_back((high - low) / count / line.widths()[cell]);
      }
    }
  }
};

Buffer<double> overlap_shares(const Grid& grid, const Coverage& coverage, const Shape& shape) {
  const Box& box = coverage.box;
  const Bounds bounds = bounds_of(shape);
  const Strips across(grid.axes[1], box.low[1], box.high[1], bounds.min[1], bounds.max[1]);
  const Strips up(grid.axes[2], box.low[2], box.high[2], bounds.min[2], bounds.max[2]);
  Buffer<double> shares(Device::cpu, box.count());
  const Axis& line = grid.axes[0];
  for (const Span& span : spans_in(shape, {0, across.positions, up.positions})) {
    const int last = std::min(line.cell_at(span.leave.position), box.high[0] - 1);
    for (int x = std::max(line.cell_at(span.enter.position), box.low[0]); x <= last; ++x) {
      shares.data()[coverage.position({x, across.cells[span.u], up.cells[span.v]})] +=
          across.shares[span.u] * up.shares[span.v] *
          overlap(line, x, span.enter.position, span.leave.position);
    }
  }
  return shares;
}

Buffer<double> centre_shares(const Grid& grid, const Coverage& coverage, const Shape& shape) {
  Buffer<double> shares(Device::cpu, coverage.box.count());
  for (const CellSpan& span : cell_spans(grid, coverage.box, shape, {}, 0)) {
    for (Cell cell = span.first; cell[0] < span.end; ++cell[0]) {
      if (coverage.box.contains(cell)) shares.data()[coverage.position(cell)] = 1;
    }
  }
  return shares;
}

}  // namespace

Regions::Regions(const Case& spec, const PartMap& map)
    : grid_(spec.grid), domain_(map.domain), parts_(map.parts) {
  const auto parts_where = [&](const auto& belongs) {
    PartSet set;
    for (int part = map.first_solid; part < std::ssize(parts_); ++part) {
      if (belongs(parts_[part])) set.insert(part);
    }
    return set;
  };
  solid_ = parts_where([](const Part&) { return true; });
  for (int material = 0; spec.is_physical && material < std::ssize(spec.materials); ++material) {
    const PartSet set = parts_where([&](const Part& part) { return part.material == material; });
    if (set != PartSet{}) named_.push_back({spec.materials[material].name, set});
  }
  for (const GeometryEntry& entry : spec.geometry) {
    const PartSet set = parts_where([&](const Part& part) { return part.name == entry.name; });
    if (!entry.name.empty() && set != PartSet{}) add(entry.origin, {entry.name, set});
  }
  for (const Source& source : spec.sources) {
    if (source.block) add(source.origin, {source.name, {}, &source});
  }
}

void Regions::add(const Origin& origin, const Named& region) {
  const auto same_name = std::ranges::find(named_, region.name, &Named::name);
  if (same_name == named_.end()) {
    named_.push_back(region);
  } else if (region.block != nullptr || same_name->parts != region.parts) {
    origin.refuse("the name '{}' is already that of another region or material", region.name);
  }
}

Coverage Regions::whole_parts(const PartSet& parts) const {
  Coverage coverage{.parts = parts};
  for (int part = 0; part < std::ssize(parts_); ++part) {
    if (parts.contains(part)) coverage.box = coverage.box.hull(parts_[part].box);
  }
  return coverage;
}

void Regions::keep_to_box(Coverage& coverage, const Bounds& bounds, Holding holding) const {
  const Box before = coverage.box;
  Box& box = coverage.box;
  box = box.intersection(holding == Holding::centres ? grid_.centres_in(bounds)
                                                     : grid_.cells_under(bounds));
  if (box.empty()) return;
  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    double& share = coverage.outer_share[side];
    if (box.layer(side).low[axis] != before.layer(side).low[axis]) share = 1;
    // A single layer has both ends of the box in it, and is counted once.
    if (holding == Holding::centres || (is_upper(side) && box.size(axis) == 1)) continue;
    share *=
        overlap(grid_.axes[axis], box.layer(side).low[axis], bounds.min[axis], bounds.max[axis]);
  }
}

CoveredCells Regions::own_part(const Coverage& whole) const {
  Coverage own = whole;
  own.box = whole.box.intersection(domain_.slab());
  for (int side = 0; side < side_count; ++side) {
    if (own.box.layer(side).low[axis_of(side)] != whole.box.layer(side).low[axis_of(side)])
      own.outer_share[side] = 1;
  }
  own.box = domain_.local(own.box);
  return {whole, false, own};
}

CoveredCells Regions::cover(const Region& region, Holding holding) const {
  if (!region.name.empty()) {
    const auto found = std::ranges::find(named_, region.name, &Named::name);
    if (found == named_.end()) {
      std::vector<std::string> names;
      for (const Named& known : named_) names.push_back(known.name);
      region.origin.refuse_unknown("region", region.name, names);
    }
    return found->block != nullptr ? cover(*found->block, holding)
                                   : own_part(whole_parts(found->parts));
  }
  Coverage whole = whole_parts(solid_);
  if (!region.shape) return own_part(whole);
  if (const auto* bounds = std::get_if<Bounds>(&*region.shape)) {
    keep_to_box(whole, *bounds, holding);
    return own_part(whole);
  }
  whole.box = whole.box.intersection(grid_.cells_under(bounds_of(*region.shape)));
  CoveredCells cells = own_part(whole);
  cells.has_shares = true;
  const Coverage own{whole.box.intersection(domain_.slab())};
  if (!own.box.empty()) {
    cells.set_shares(holding == Holding::overlap ? overlap_shares(grid_, own, *region.shape)
                                                 : centre_shares(grid_, own, *region.shape));
  }
  return cells;
}

CoveredCells Regions::cover(const Source& source, Holding holding) const {
  if (!source.block) return cover(source.region, holding);
  const auto named = std::ranges::find(named_, source.region.name, &Named::name);
  const bool is_curved =
      source.region.shape && !std::holds_alternative<Bounds>(*source.region.shape);
  if (is_curved || (named != named_.end() && named->block != nullptr)) {
    source.region.origin.refuse("a floorplan's region is a geometry entry, a material or a box");
  }
  Coverage whole = cover(source.region, holding).whole;
  keep_to_box(whole, *source.block, holding);
  return own_part(whole);
}

}  // namespace fdsolve

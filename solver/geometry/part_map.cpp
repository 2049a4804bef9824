#include "solver/geometry/part_map.hpp"

#include <cmath>

#include "kernels/core/total.hpp"
#include "solver/geometry/cell_spans.hpp"

namespace fdsolve {
namespace {

constexpr double volume_tolerance = 0.1;

void fill(PartMap& map, const Box& cells, Kind part) {
  const Box box = cells.intersection(map.domain.slab());
#pragma omp parallel for collapse(2) if (box.count() > 1 << 20)
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      std::fill_n(map.label({box.low[0], y, z}), box.size(0), part);
    }
  }
}

Kind part_for(PartMap& map, const GeometryEntry& entry, const Filling& filling) {
  if (filling.is_void) return static_cast<Kind>(filling.index);
  const auto found = std::ranges::find_if(map.parts, [&](const Part& part) {
    return part.material == filling.index && part.name == entry.name;
  });
  if (found != map.parts.end()) return static_cast<Kind>(found - map.parts.begin());
  if (map.parts.size() >= kind_limit) {
    entry.origin.refuse("a case can have at most {} materials, voids and named entries together",
                        kind_limit);
  }
  map.parts.push_back({.material = filling.index, .name = entry.name});
  return static_cast<Kind>(map.parts.size() - 1);
}

Bounds inside_grid(const Grid& grid, Bounds bounds) {
  for (int axis = 0; axis < 3; ++axis) {
    bounds.min[axis] = std::max(bounds.min[axis], grid.axes[axis].edges().front());
    bounds.max[axis] = std::min(bounds.max[axis], grid.axes[axis].edges().back());
  }
  return bounds;
}

/// Says which spacing would resolve a shape: the grid's own, divided by a whole number.
std::string advice(const Grid& grid, const Bounds& bounds, bool is_box) {
  Point spacing{};
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& line = grid.axes[axis];
    const double width = line.widths()[line.cell_at(bounds.min[axis])];
    const double size = bounds.max[axis] - bounds.min[axis];
    const auto resolves = [&](double trial) {
      if (!is_box) return trial <= size / 2;
      const auto centres_before = [&](double position) {
        return std::ceil((position - line.edges().front()) / trial - 0.5 - Axis::tolerance);
      };
      const double covered =
          (centres_before(bounds.max[axis]) - centres_before(bounds.min[axis])) * trial;
      return std::fabs(covered - size) <= volume_tolerance / 3.2 * size;
    };
    double pieces = std::max(1.0, std::floor(width / size));
    for (int tried = 0; tried < 100000 && !resolves(width / pieces); ++tried) {
      pieces = std::ceil(pieces * 1.001);
    }
    spacing[axis] = width / pieces;
  }
  return fmt::format(
      "A spacing of [{:.9g} m, {:.9g} m, {:.9g} m] would do{}", spacing[0], spacing[1], spacing[2],
      is_box ? ", and so would `max_spacing`, which fits the grid to the boxes" : "");
}

void paint_box(PartMap& map, const Grid& grid, const GeometryEntry& entry, const Bounds& bounds,
               Kind part) {
  const Box cells = grid.centres_in(bounds);
  double ratio = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto& edges = grid.axes[axis].edges();
    ratio *=
        (edges[cells.high[axis]] - edges[cells.low[axis]]) / (bounds.max[axis] - bounds.min[axis]);
  }
  if (cells.empty())
    entry.origin.refuse("the box holds no cell centre. {}", advice(grid, bounds, true));
  if (std::fabs(ratio - 1) > volume_tolerance + 1e-9) {
    entry.origin.refuse("the box's cells have {:.0f}% of its volume. {}", 100 * ratio,
                        advice(grid, bounds, true));
  }
  fill(map, cells, part);
}

void paint_shape(PartMap& map, const Grid& grid, const GeometryEntry& entry, const Shape& shape) {
  const Kind part = part_for(map, entry, entry.filling);
  std::optional<Bounds> seen;
  bool holds_a_centre = false;
  for (const Point& shift : entry.shifts) {
    const Bounds bounds = bounds_of(shape).shifted(shift);
    if (grid.cells_under(bounds).empty()) continue;
    seen = inside_grid(grid, bounds);
    if (std::holds_alternative<Bounds>(shape)) {
      paint_box(map, grid, entry, *seen, part);
      holds_a_centre = true;
      continue;
    }
    for (const CellSpan& span : cell_spans(grid, map.domain.slab(), shape, shift, 0)) {
      if (span.end <= span.first[0]) continue;
      std::fill_n(map.label(span.first), span.end - span.first[0], part);
      holds_a_centre = true;
    }
  }
  if (!seen) entry.origin.refuse("the shape is outside the grid, and so holds no cell centre");
  if (!ranks::any(holds_a_centre))
    entry.origin.refuse("the shape holds no cell centre. {}", advice(grid, *seen, false));
}

template <class Voxel>
void paint_image(PartMap& map, const GeometryEntry& entry, const LabelledImage& source) {
  std::vector<Kind> parts;
  for (const auto& label : source.labels) parts.push_back(part_for(map, entry, label.filling));
  const auto search = [&](double value) -> int {
    const auto after =
        std::ranges::upper_bound(source.labels, value, {}, &LabelledImage::Label::lowest);
    if (after == source.labels.begin() || !(value <= after[-1].highest)) return -1;
    return parts[after - source.labels.begin() - 1];
  };
  constexpr bool has_table = sizeof(Voxel) <= 2;
  constexpr int table_start = has_table ? static_cast<int>(std::numeric_limits<Voxel>::min()) : 0;
  std::vector<int> table(has_table ? 1 << (8 * sizeof(Voxel) % 32) : 0);
  for (int i = 0; i < std::ssize(table); ++i) table[i] = search(table_start + i);

  const Image& image = *source.image;
  Index unmapped = image.count();
#pragma omp parallel for collapse(2) reduction(min : unmapped)
  for (int z = image.held.low[2]; z < image.held.high[2]; ++z) {
    for (int y = image.held.low[1]; y < image.held.high[1]; ++y) {
      const Index first = image.index({0, y, z});
      const Voxel* voxels = image.as<Voxel>() + first;
      Kind* labels = map.label({0, y, z});
      for (int x = 0, count = image.cells[0]; x < count; ++x) {
        const int part = has_table ? table[static_cast<int>(voxels[x]) - table_start]
                                   : search(static_cast<double>(voxels[x]));
        if (part < 0) unmapped = std::min(unmapped, first + x);
        labels[x] = static_cast<Kind>(part);
      }
    }
  }
  if (unmapped < image.count()) {
    entry.origin.refuse("the image has the value {}, which `labels` does not map",
                        +image.as<Voxel>()[unmapped]);
  }
}

struct Census {
  Box box;
  Index cells = 0;
  Total volume;

  void merge(const Census& other) {
    box = box.hull(other.box);
    cells += other.cells;
    volume.merge(other.volume);
  }
};

void take_census(PartMap& map, const Grid& grid) {
  const Box& slab = map.domain.slab();
  const auto& edges = grid.axes[0].edges();
  const int shares = std::min(slab.size(2), 64);
  std::vector<std::vector<Census>> by_share(shares, std::vector<Census>(map.parts.size()));
#pragma omp parallel for schedule(dynamic)
  for (int share = 0; share < shares; ++share) {
    for (int z = slab.low[2] + share; z < slab.high[2]; z += shares) {
      for (int y = slab.low[1]; y < slab.high[1]; ++y) {
        const Kind* row = map.label({0, y, z});
        const double section = grid.width(1, {0, y, z}) * grid.width(2, {0, y, z});
        for (int x = 0, end = 0; x < slab.high[0]; x = end) {
          while (end < slab.high[0] && row[end] == row[x]) ++end;
          by_share[share][row[x]].merge(
              {{{x, y, z}, {end, y + 1, z + 1}}, end - x, {section * (edges[end] - edges[x])}});
        }
      }
    }
  }
  std::vector<Census> all(map.parts.size());
  for (const std::vector<Census>& counted : by_share) {
    for (std::size_t i = 0; i < all.size(); ++i) all[i].merge(counted[i]);
  }
  ranks::merge_each(all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    Part& part = map.parts[i];
    part.box = all[i].box;
    part.cells = all[i].cells;
    part.volume = grid.is_uniform() ? static_cast<double>(part.cells) * grid.volume({})
                                    : all[i].volume.value();
  }
}

}  // namespace

bool PartMap::has_voids() const {
  return std::any_of(parts.begin(), parts.begin() + first_solid,
                     [](const Part& part) { return part.cells > 0; });
}

void PartMap::spell_out() {
  if (labels.size() > 0) return;
  labels = Buffer<Kind>(Device::cpu, domain.layout().size());
  fill(*this, domain.slab(), static_cast<Kind>(first_solid));
}

PartMap paint_parts(const Case& spec, const Domain& domain) {
  const Grid& grid = spec.grid;
  PartMap map{domain};
  for (const std::string& name : spec.voids) map.parts.push_back({.name = name});
  map.first_solid = static_cast<int>(map.parts.size());
  if (spec.geometry.empty()) {
    const double volume = grid.axes[0].length() * grid.axes[1].length() * grid.axes[2].length();
    map.parts.push_back({0, "", grid.box(), grid.box().count(), volume});
    return map;
  }
  map.labels = Buffer<Kind>(Device::cpu, domain.layout().size());
  for (const GeometryEntry& entry : spec.geometry) {
    if (entry.image) {
      with_voxel(entry.image->image->type,
                 [&](auto voxel) { paint_image<decltype(voxel)>(map, entry, *entry.image); });
    } else if (entry.shape) {
      paint_shape(map, grid, entry, *entry.shape);
    } else {
      fill(map, grid.box(), part_for(map, entry, entry.filling));
    }
  }
  map.fill_halos();
  take_census(map, grid);
  if (std::all_of(map.parts.begin() + map.first_solid, map.parts.end(),
                  [](const Part& part) { return part.cells == 0; })) {
    spec.geometry.back().origin.refuse("the geometry leaves no solid cell");
  }
  return map;
}

}  // namespace fdsolve

#include "solver/geometry/patches.hpp"

#include <cmath>

#include "kernels/core/total.hpp"
#include "solver/geometry/cell_spans.hpp"

namespace fdsolve {
namespace {

/// The faces between the solid and something else that any boundary names, in order
/// and in global positions.
class ExposedFaces {
 public:
  ExposedFaces(const Case& spec, const PartMap& map)
      : grid_(spec.grid), map_(map), domain_(map.domain) {
    for (const Boundary& boundary : spec.boundaries) {
      sides_ |= boundary.sides;
      for (const int index : boundary.voids) {
        is_named_[index] = true;
        has_void_faces_ = has_void_faces_ || map.parts[index].cells > 0;
      }
    }
    const Box own = domain_.owned();
    std::vector<std::vector<SurfaceFace>> by_plane(sides_ != 0 || has_void_faces_ ? own.size(2)
                                                                                  : 0);
#pragma omp parallel for schedule(dynamic, 4)
    for (int z = 0; z < std::ssize(by_plane); ++z) {
      for (int y = own.low[1]; y < own.high[1]; ++y) scan_row(y, own.low[2] + z, by_plane[z]);
    }
    for (const auto& plane : by_plane) faces.insert(faces.end(), plane.begin(), plane.end());
  }

  /// The void beyond a face, or -1 at a face of the grid.
  int beyond(const SurfaceFace& face) const {
    const Cell cell = domain_.local(face.cell);
    if (has_side(domain_.layout().faces(cell), face.side)) return -1;
    return map_.at(domain_.layout().neighbour(cell, face.side));
  }

  /// Calls `visit` with the position in `faces` of the face, if any, at an edge on a line of cells.
  template <class Visit>
  void at_edge(Cell cell, int axis, int edge, const Visit& visit) const {
    for (const int side : {2 * axis, 2 * axis + 1}) {
      cell[axis] = is_upper(side) ? edge - 1 : edge;
      const int found =
          PatchView{faces.data(), static_cast<int>(faces.size()), {}}.find(cell, side);
      if (found >= 0) visit(found);
    }
  }

  /// A line along an axis crosses a surface in proportion to the cosine between the two. Weighting
  /// each crossing by that cosine again, the three axes together count the true area.
  void measure_true_area(const GeometryEntry& entry) {
    if (!has_void_faces_ || !entry.shape || std::holds_alternative<Bounds>(*entry.shape)) return;
    for (const Point& shift : entry.shifts) {
      for (int axis = 0; axis < 3; ++axis) {
        for (const CellSpan& span : cell_spans(grid_, domain_.slab(), *entry.shape, shift, axis)) {
          if (span.end <= span.first[axis]) continue;
          set_share(span.first, axis, span.first[axis], span.enter.cosine);
          set_share(span.first, axis, span.end, span.leave.cosine);
        }
      }
    }
  }

  /// Whether each face's centre is in a shape, or on it.
  std::vector<bool> held_by(const Shape& shape) const {
    std::vector<bool> is_held(faces.size());
    for (int axis = 0; axis < 3; ++axis) {
      const Axis& line = grid_.axes[axis];
      for (const CellSpan& span : cell_spans(grid_, domain_.slab(), shape, {}, axis)) {
        for (int edge = std::max(span.first[axis] - 1, 0);
             edge <= std::min(span.end + 1, line.cells()); ++edge) {
          const double slack = Axis::tolerance * line.widths()[std::min(edge, line.cells() - 1)];
          const double position = line.edges()[edge];
          if (position < span.enter.position - slack || position > span.leave.position + slack)
            continue;
          if (!has_void_faces_ && edge != 0 && edge != line.cells()) continue;
          at_edge(span.first, axis, edge, [&](int face) { is_held[face] = true; });
        }
      }
    }
    return is_held;
  }

  std::vector<SurfaceFace> faces;

 private:
  void scan_row(int y, int z, std::vector<SurfaceFace>& found) const {
    const Layout& layout = domain_.layout();
    const int last = layout.cells[0] - 1;
    const bool ends_only =
        !has_void_faces_ && ((layout.faces(1, y) | layout.faces(2, z)) & sides_) == 0;
    for (int x = 0; x <= last; x += ends_only ? std::max(last, 1) : 1) {
      const Cell cell{x, y, z};
      if (map_.at(cell) < map_.first_solid) continue;
      const unsigned at_grid = layout.faces(cell);
      FD_UNROLL
      for (int side = 0; side < side_count; ++side) {
        const bool is_exposed =
            has_side(at_grid, side)
                ? has_side(sides_, side)
                : has_void_faces_ && is_named_[map_.at(layout.neighbour(cell, side))];
        if (is_exposed)
          found.push_back({domain_.global(cell), static_cast<unsigned>(side), SurfaceFace::whole});
      }
    }
  }

  void set_share(const Cell& cell, int axis, int edge, double cosine) {
    // A shape that runs out of the grid is cut off flat there.
    if (edge == 0 || edge == grid_.axes[axis].cells()) return;
    at_edge(cell, axis, edge, [&](int face) {
      faces[face].scaled_share = std::lround(std::min(cosine, 1.0) * SurfaceFace::whole);
    });
  }

  const Grid& grid_;
  const PartMap& map_;
  const Domain& domain_;
  unsigned sides_ = 0;
  std::array<bool, kind_limit> is_named_{};
  bool has_void_faces_ = false;
};

void share_with_ranks(Patch& patch, const Domain& domain) {
  if (!domain.neighbours().exist()) return;
  for (Index& count : patch.counts) count = ranks::sum(count);
  patch.is_slanted = ranks::any(patch.is_slanted);
  const int axis = domain.axis();
  BySide<std::vector<SurfaceFace>> faces;
  for (int side = 0; side < 2; ++side) {
    std::ranges::copy_if(
        patch.faces, std::back_inserter(faces[side]),
        [rim = domain.rim(side, 1)](const SurfaceFace& face) { return rim.contains(face.cell); });
  }
  faces = domain.neighbours().trade(faces);
  for (int side = 0; side < 2; ++side) {
    for (SurfaceFace& face : faces[side]) face.cell[axis] = domain.beyond(side, 1).low[axis];
  }
  std::ranges::merge(faces[0], faces[1], std::back_inserter(patch.beside),
                     [](const SurfaceFace& one, const SurfaceFace& other) {
                       return one.comes_before(other.cell, other.side);
                     });
}

}  // namespace

std::vector<Patch> find_patches(const Case& spec, const PartMap& map) {
  ExposedFaces exposed(spec, map);
  if (exposed.faces.size() > std::numeric_limits<int>::max()) {
    spec.boundaries.front().origin.refuse("the boundaries can cover at most 2^31 faces a rank");
  }
  for (const GeometryEntry& entry : spec.geometry) exposed.measure_true_area(entry);

  std::vector<Patch> patches(spec.boundaries.size());
  std::vector<bool> is_taken(exposed.faces.size());
  for (std::size_t index = patches.size(); index-- > 0;) {
    const Boundary& boundary = spec.boundaries[index];
    const std::vector<bool> is_held =
        boundary.within ? exposed.held_by(*boundary.within) : std::vector<bool>();
    Patch& patch = patches[index];
    bool covers_any = false;
    Total area;
    for (std::size_t i = 0; i < exposed.faces.size(); ++i) {
      const SurfaceFace& face = exposed.faces[i];
      const int beyond = exposed.beyond(face);
      if (beyond < 0 ? !has_side(boundary.sides, face.side) : !boundary.voids.contains(beyond))
        continue;
      if (boundary.within && !is_held[i]) continue;
      covers_any = true;
      if (is_taken[i]) continue;
      is_taken[i] = true;
      patch.faces.push_back(face);
      patch.faces.back().cell = map.domain.local(face.cell);
      ++patch.counts[face.side];
      area.add(face.share() * spec.grid.volume(face.cell) /
               spec.grid.width(axis_of(face.side), face.cell));
      patch.is_slanted = patch.is_slanted || face.scaled_share != SurfaceFace::whole;
    }
    patch.area = ranks::merged(area).value();
    share_with_ranks(patch, map.domain);
    if (!ranks::any(covers_any))
      boundary.origin.refuse("this boundary covers no face of the solid");
    if (patch.area == 0 && (!boundary.power.is_zero() || boundary.transfer_is_total)) {
      boundary.origin.refuse(
          "later boundaries take all of this one's faces, so its total has no area to act on");
    }
  }
  return patches;
}

}  // namespace fdsolve

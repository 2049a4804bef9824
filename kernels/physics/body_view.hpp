#pragma once

#include "kernels/core/field_view.hpp"
#include "kernels/physics/grid_view.hpp"
#include "kernels/physics/material_curve.hpp"
#include "kernels/physics/surface_law.hpp"

namespace fdsolve {

/// What each cell is. Geometry cuts the grid into parts: the voids, from 0, and then one solid
/// part for each material and named entry. A cell's kind is its part, or a later number that
/// stands for its part with some boundaries and sources.
struct CellMap {
  const Kind* kinds;  ///< Null if every cell is of part `first_solid`.
  const Kind* part_of_kind;
  const Kind* material_of_kind;  ///< Voids are material 0.
  int first_solid;

  FD_INLINE int kind(Index index) const { return kinds != nullptr ? kinds[index] : first_solid; }
  FD_INLINE bool is_solid(Index index) const { return kind(index) >= first_solid; }
  FD_INLINE int part(Index index) const { return part_of_kind[kind(index)]; }
  FD_INLINE int material(Index index) const { return material_of_kind[kind(index)]; }
};

struct MaterialView {
  int first_segment;
  int segment_count;
  double base_capacity;
  double half_molten_state;  ///< Infinite if it never melts.
  double solidus_state;
};

/// The solid, for the operations that are not a step rule. All of it is in double precision and
/// in absolute values.
struct BodyView {
  GridView grid;
  CellMap cells;
  const MaterialView* materials;
  const CurveSegment<double>* segments;
  int material_count;
  const double* contact_resistance;  ///< [material][material]

  FD_INLINE Index index(const Cell& cell) const { return grid.layout.index(cell); }
  FD_INLINE const MaterialView& material(Index at) const { return materials[cells.material(at)]; }

  FD_INLINE MaterialCurve<double> curve(Index at) const {
    return {segments + material(at).first_segment, material(at).segment_count};
  }

  /// Whether heat can be conducted across `side`: a solid cell is there.
  FD_INLINE bool is_joined(const Cell& cell, int side) const {
    return !has_side(grid.layout.faces(cell), side) &&
           cells.is_solid(index(grid.layout.neighbour(cell, side)));
  }

  FD_INLINE double contact(const Cell& first, const Cell& second) const {
    return contact_resistance[cells.material(index(first)) * material_count +
                              cells.material(index(second))];
  }

  /// Per area, between the centres of two joined cells with these conductivities.
  FD_INLINE double conductance(const Cell& cell, int side, double own, double beyond) const {
    const int axis = axis_of(side);
    const Cell other = grid.layout.neighbour(cell, side);
    const double width = grid.width(axis, cell);
    const double other_width = grid.width(axis, other);
    if (cells.material(index(cell)) == cells.material(index(other)))
      return mean_conductance(own, beyond, 2 / (width + other_width));
    return series_conductance(own, width, beyond, other_width, contact(cell, other));
  }

  FD_INLINE FaceLaw::State solve_face(const SurfaceLaw& law, const SurfaceFace& face,
                                      double temperature) const {
    const int axis = axis_of(face.side);
    const double conductivity = curve(index(face.cell)).conductivity(axis, temperature);
    return law.at(Place::face(face.cell, face.side))
        .solve(2 * conductivity / grid.width(axis, face.cell), face.share(), temperature);
  }
};

/// All boundaries, for finding the one on a given face.
struct SurfacesView {
  const PatchView* patches;
  int count;
  /// In an effective solve, the axis whose lower face is at 1 and whose upper face is at 0.
  int driven_axis = -1;

  struct Found {
    const SurfaceLaw* law = nullptr;  ///< Null where the face is insulated.
    const SurfaceFace* face = nullptr;
  };

  FD_INLINE Found find(const Cell& cell, int side) const {
    for (const PatchView* patch = patches; patch != patches + count; ++patch) {
      const int position = patch->find(cell, side);
      if (position >= 0) return {&patch->law, patch->faces + position};
    }
    return {};
  }
};

}  // namespace fdsolve

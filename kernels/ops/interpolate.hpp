#pragma once

#include "kernels/physics/body_view.hpp"

namespace fdsolve {

/// What crosses one face of a solid cell.
struct FaceReader {
  BodyView body;
  SurfacesView surfaces;
  FieldView temperature;

  /// A value, and the conductivities with which it counts along each axis.
  struct Sample {
    double value;
    std::array<double, 3> conductivity;
  };

  FD_INLINE Sample sample(const Cell& cell) const {
    const Index index = body.index(cell);
    const double value = temperature.value(index);
    const auto curve = body.curve(index);
    return {
        value,
        {curve.conductivity(0, value), curve.conductivity(1, value), curve.conductivity(2, value)}};
  }

  FD_INLINE bool is_driven(const Cell& cell, int side) const {
    return axis_of(side) == surfaces.driven_axis && body.grid.is_last(cell, side);
  }

  /// The inflow per area and the value on the cell's own side of the face. `beyond` is read only
  /// if the face is joined.
  FD_INLINE FaceLaw::State across(const Cell& cell, int side, const Sample& own,
                                  const Sample& beyond) const {
    const int axis = axis_of(side);
    if (is_driven(cell, side)) {
      const FaceLaw law{{.is_fixed = true, .ambient = is_upper(side) ? 0.0 : 1.0}};
      return law.solve(2 * own.conductivity[axis] / body.grid.width(axis, cell), 1, own.value);
    }
    if (!body.is_joined(cell, side)) {
      const auto found = surfaces.find(cell, side);
      if (found.law == nullptr) return {0, own.value};
      return body.solve_face(*found.law, *found.face, own.value);
    }
    const double near = own.conductivity[axis];
    const double far = beyond.conductivity[axis];
    const Cell other = body.grid.layout.neighbour(cell, side);
    const double width = body.grid.width(axis, cell);
    const double other_width = body.grid.width(axis, other);
    // The half cell's share of the resistance, which keeps the value between the two.
    const double share =
        near > 0 ? series_conductance(near, width, far, other_width, body.contact(cell, other)) *
                       width / (2 * near)
                 : width / (width + other_width);
    const double rise = beyond.value - own.value;
    return {rise * body.conductance(cell, side, near, far), own.value + share * rise};
  }
};

struct ProbeSite {
  Cell cell;
  Point offset;  ///< From the cell's centre, in half widths: -1 to 1.
};

/// Runs over probes. Interpolates one axis at a time, from cell centres to the value at the face
/// between them. That is trilinear inside a material, and exact for layers and at surfaces.
struct ReadProbes {
  FaceReader faces;
  const ProbeSite* sites;
  double* values;

  FD_INLINE void operator()(const Cell& position) const {
    const ProbeSite& site = sites[position[0]];
    const auto side_along = [&](int axis) { return 2 * axis + (site.offset[axis] > 0 ? 1 : 0); };

    // The eight cells around the probe; bit `axis` of a corner says that it is across that axis.
    std::array<Cell, 8> cells{};
    std::array<FaceReader::Sample, 8> samples{};
    std::array<bool, 8> is_solid{};
    for (int corner = 0; corner < 8; ++corner) {
      cells[corner] = site.cell;
      is_solid[corner] = true;
      for (int axis = 0; axis < 3; ++axis) {
        if ((corner >> axis & 1) == 0) continue;
        cells[corner] = faces.body.grid.layout.neighbour(cells[corner], side_along(axis));
        if (has_side(faces.body.grid.layout.faces(site.cell), side_along(axis))) {
          is_solid[corner] = false;
        }
      }
      is_solid[corner] =
          is_solid[corner] && faces.body.cells.is_solid(faces.body.index(cells[corner]));
      if (is_solid[corner]) samples[corner] = faces.sample(cells[corner]);
    }

    // Fixed faces go last, so that a probe on one reads its value.
    int done = 0;
    for (int round = 0; round < 6; ++round) {
      const int axis = round % 3;
      const int bit = 1 << axis;
      const int side = side_along(axis);
      if ((done & bit) != 0 || (round < 3 && is_fixed(site.cell, side))) continue;
      done |= bit;
      const double along = std::fabs(site.offset[axis]);
      for (int corner = 0; corner < 8; ++corner) {
        if ((corner & done) != 0 || !is_solid[corner]) continue;
        FaceReader::Sample& own = samples[corner];
        const FaceReader::Sample& beyond = samples[corner | bit];
        own.value += along * (faces.across(cells[corner], side, own, beyond).surface - own.value);
        if (!is_solid[corner | bit]) continue;
        for (int other = 0; other < 3; ++other) {
          own.conductivity[other] +=
              along * (beyond.conductivity[other] - own.conductivity[other]) / 2;
        }
      }
    }
    values[position[0]] = samples[0].value;
  }

 private:
  FD_INLINE bool is_fixed(const Cell& cell, int side) const {
    if (faces.is_driven(cell, side)) return true;
    if (faces.body.is_joined(cell, side)) return false;
    const SurfaceLaw* law = faces.surfaces.find(cell, side).law;
    return law != nullptr && law->is_fixed;
  }
};

}  // namespace fdsolve

#pragma once

#include "kernels/physics/grid_view.hpp"
#include "kernels/physics/kind_heat.hpp"
#include "kernels/physics/material_curve.hpp"

namespace fdsolve {

/// The step for stretched grids and for materials that change with temperature. A traversal first
/// turns each cell's state into a `Sample`, once, and then gives the rule its neighbours' samples.
template <class RealType>
struct GeneralRule {
  using Real = RealType;

  struct MaterialEntry {
    int first_segment;
    /// The conductivity along each axis over the largest; negative if that changes on heating.
    std::array<Real, 3> anisotropy;
    Real rate;  ///< The step over the base capacity.
  };

  struct Sample {
    Real temperature;
    Real conductivity;  ///< The largest of the three.
    Kind material;
  };

  struct Surroundings {
    Cell cell;
    Index index;
    Real state;
    Kind kind;
    Neighbourhood<Real> temperature;
    Neighbourhood<Real> conductivity;
    Neighbourhood<Kind> material;
  };

  const Kind* kinds;
  const Kind* material_of_kind;  ///< Voids are material 0, which conducts nothing.
  const MaterialEntry* materials;
  const CurveSegment<Real>* segments;
  int material_count;
  const Real* contact_resistance;  ///< [material][material]
  /// Valid from position -1 to the one past the last, as the axis wraps or stops.
  std::array<const Spacing<Real>*, 3> spacing;
  KindHeat<Real> heat;  ///< Per volume.

  FD_INLINE MaterialCurve<Real> curve(int material) const {
    return {segments + look_up(materials[material].first_segment)};
  }

  FD_INLINE Sample sample(Real state, Kind kind) const {
    const Kind material = look_up(material_of_kind[kind]);
    const auto& segment = curve(material).at_state(state);
    const Real rise = segment.rise(state);
    return {look_up(segment.start_temperature) + rise,
            std::fma(look_up(segment.largest_slope), rise, look_up(segment.largest_conductivity)),
            material};
  }

  /// `inflow` is in watts.
  FD_INLINE Real operator()(const Surroundings& site, double& inflow) const {
    const int material = site.material.centre;
    if (material == 0) return site.state;
    const Real temperature = site.temperature.centre;
    Real sum = 0;
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Spacing<Real>& here = spacing[axis][site.cell[axis]];
      const Real anisotropy = look_up(materials[material].anisotropy[axis]);
      Real flux = 0;
      FD_UNROLL
      for (int upper = 0; upper < 2; ++upper) {
        const int side = 2 * axis + upper;
        const int other = site.material.beside[side];
        Real conductance = 0;
        if (other == material && anisotropy >= 0) {
          conductance = mean_conductance(site.conductivity.centre, site.conductivity.beside[side],
                                         anisotropy * look_up(here.inverse_gap[upper]));
        } else if (other != 0) {
          conductance = looked_up_conductance(axis, site.cell[axis], upper, material, temperature,
                                              other, site.temperature.beside[side]);
        }
        flux = std::fma(conductance, site.temperature.beside[side] - temperature, flux);
      }
      sum = std::fma(flux, look_up(here.inverse_width), sum);
    }
    if (site.kind >= heat.first_heated) {
      const Real gained = heat(0, site.kind, site.index, temperature);
      sum += gained;
      double power = gained;
      FD_UNROLL
      for (int axis = 0; axis < 3; ++axis) power *= look_up(spacing[axis][site.cell[axis]].width);
      inflow += power;
    }
    return std::fma(look_up(materials[material].rate), sum, site.state);
  }

 private:
  FD_INLINE Real looked_up_conductance(int axis, int position, int upper, int material,
                                       Real temperature, int other, Real other_temperature) const {
    const Spacing<Real>* here = spacing[axis] + position;
    const Real own = curve(material).conductivity(axis, temperature);
    const Real beyond = curve(other).conductivity(axis, other_temperature);
    if (other == material) return mean_conductance(own, beyond, look_up(here->inverse_gap[upper]));
    return series_conductance(own, look_up(here->width), beyond, look_up(here[2 * upper - 1].width),
                              look_up(contact_resistance[material * material_count + other]));
  }
};

}  // namespace fdsolve

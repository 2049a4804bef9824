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

  struct alignas(4 * sizeof(Real)) MaterialEntry {
    /// The conductivity along each axis over the largest; negative if that changes on heating.
    std::array<Real, 3> anisotropy;
    Real rate;  ///< The step over the base capacity.
    int first_segment;
  };

  struct alignas(8) KindEntry {
    int material;  ///< Voids are material 0, which conducts nothing.
    int first_segment;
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
  const KindEntry* kind_entries;
  const MaterialEntry* materials;
  const CurveSegment<Real>* segments;
  int material_count;
  const Real* contact_resistance;  ///< [material][material]
  std::array<AxisSpacing<Real>, 3> spacing;
  KindHeat<Real> heat;  ///< Per volume.

  FD_INLINE MaterialCurve<Real> curve(int material) const {
    return {segments + look_up(materials[material].first_segment)};
  }

  FD_INLINE Sample sample(Real state, Kind kind) const {
    const KindEntry entry = kind_entries[kind];
    const CurveSegment<Real> segment =
        MaterialCurve<Real>{segments + entry.first_segment}.at_state(state);
    const Real rise = segment.rise(state);
    return {segment.start_temperature + rise,
            std::fma(segment.largest_slope, rise, segment.largest_conductivity),
            static_cast<Kind>(entry.material)};
  }

  /// `inflow` is in watts.
  FD_INLINE Real operator()(const Surroundings& site, double& inflow) const {
    const int material = site.material.centre;
    const MaterialEntry own = materials[material];
    const Real temperature = site.temperature.centre;
    bool is_plain = own.anisotropy[0] >= 0;
    FD_UNROLL
    for (const Kind other : site.material.beside) is_plain &= other == material;
    Real sum = 0;
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const std::array<Real, 2> conduction =
          look_up_pair(spacing[axis][site.cell[axis]].conduction);
      Real along = 0;
      FD_UNROLL
      for (int side = 2 * axis; side < 2 * axis + 2; ++side) {
        along =
            std::fma(site.conductivity.centre + site.conductivity.beside[side],
                     conduction[side % 2] * (site.temperature.beside[side] - temperature), along);
      }
      sum = std::fma(own.anisotropy[axis], along, sum);
    }
    if (!is_plain) {
      sum = 0;
      FD_UNROLL
      for (int side = 0; side < side_count; ++side) {
        if (material == 0 || site.material.beside[side] == 0) continue;
        sum += across(side, site.cell[axis_of(side)],
                      {temperature, site.conductivity.centre, site.material.centre},
                      {site.temperature.beside[side], site.conductivity.beside[side],
                       site.material.beside[side]});
      }
    }
    if (site.kind >= heat.first_heated) {
      const Real gained = heat(0, site.kind, site.index, temperature);
      sum += gained;
      double power = gained;
      FD_UNROLL
      for (int axis = 0; axis < 3; ++axis) power *= look_up(spacing[axis][site.cell[axis]].width);
      inflow += power;
    }
    return std::fma(own.rate, sum, site.state);
  }

 private:
  /// W/m^3 through one face of a cell that is not inside a single material.
  FD_INLINE Real across(int side, int position, const Sample& own, const Sample& other) const {
    const int axis = axis_of(side);
    const auto along_axis = [&](const Sample& sample) {
      const Real anisotropy = look_up(materials[sample.material].anisotropy[axis]);
      return anisotropy >= 0 ? anisotropy * sample.conductivity
                             : curve(sample.material).conductivity(axis, sample.temperature);
    };
    const Spacing<Real>* here = &spacing[axis][position];
    const Real first = along_axis(own);
    const Real second = along_axis(other);
    const Real conductance =
        own.material == other.material
            ? mean_conductance(first, second, look_up(here->inverse_gap[side % 2]))
            : series_conductance(
                  first, look_up(here->width), second, look_up(here[is_upper(side) ? 1 : -1].width),
                  look_up(contact_resistance[own.material * material_count + other.material]));
    return conductance * (other.temperature - own.temperature) * look_up(here->inverse_width);
  }
};

}  // namespace fdsolve

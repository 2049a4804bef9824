#pragma once

#include <cmath>

#include "kernels/physics/neighbourhood.hpp"

namespace fdsolve {

/// A stretch of a material's behaviour over which capacity and conductivity are linear in the
/// temperature. A material is a run of these, the last of which never ends.
///
/// The solver's state is the enthalpy over the material's base capacity, counted so that it equals
/// the temperature below the first knot. With a constant capacity the two are the same.
template <class Real>
struct alignas(4 * sizeof(Real)) CurvePiece {
  Real start_state;
  Real start_temperature;
  Real warming;    ///< Degrees per unit of state at the start; 0 while melting at one temperature.
  Real curvature;  ///< Twice the capacity's slope, times `warming` squared.
  Real largest_conductivity;
  Real largest_slope;
  Real end_state;
  Real end_temperature;

  /// The temperature above the start.
  FD_INLINE Real rise(Real state) const {
    return curvature == 0 ? straight_rise(state) : curved_rise(state);
  }

  FD_INLINE Real warming_at(Real state) const {
    return curvature == 0 ? warming
                          : warming / std::sqrt(std::fma(curvature, state - start_state, Real{1}));
  }

  FD_INLINE Real straight_rise(Real state) const { return (state - start_state) * warming; }

  FD_INLINE Real curved_rise(Real state) const {
    return 2 * straight_rise(state) /
           (1 + std::sqrt(std::fma(curvature, state - start_state, Real{1})));
  }
};

/// A piece with what a step seldom needs of it.
template <class Real>
struct CurveSegment : CurvePiece<Real> {
  std::array<Real, 3> conductivity;
  std::array<Real, 3> conductivity_slope;
  Real start_liquid;
  Real end_liquid;
};

template <class Real>
struct MaterialCurve {
  const CurveSegment<Real>* first;
  int count;

  FD_INLINE const CurveSegment<Real>& at_state(Real state) const {
    return find<&CurvePiece<Real>::end_state>(state);
  }

  FD_INLINE const CurveSegment<Real>& at_temperature(Real temperature) const {
    return find<&CurvePiece<Real>::end_temperature>(temperature);
  }

  FD_INLINE Real temperature(Real state) const {
    const auto& segment = at_state(state);
    return segment.start_temperature + segment.rise(state);
  }

  /// At a melting point, the solid's.
  FD_INLINE Real state(Real temperature) const {
    const auto& segment = at_temperature(temperature);
    const Real linear = (temperature - segment.start_temperature) / segment.warming;
    return segment.start_state + linear * (1 + segment.curvature * linear / 4);
  }

  FD_INLINE Real conductivity(int axis, Real temperature) const {
    const auto& segment = at_temperature(temperature);
    return std::fma(look_up(segment.conductivity_slope[axis]),
                    temperature - look_up(segment.start_temperature),
                    look_up(segment.conductivity[axis]));
  }

  FD_INLINE Real liquid_fraction(Real state) const {
    const auto& segment = at_state(state);
    if (segment.start_liquid == segment.end_liquid) return segment.start_liquid;
    const Real along =
        segment.warming == 0
            ? (state - segment.start_state) / (segment.end_state - segment.start_state)
            : segment.rise(state) / (segment.end_temperature - segment.start_temperature);
    return segment.start_liquid + along * (segment.end_liquid - segment.start_liquid);
  }

 private:
  /// The first segment that does not end below a value. Most curves are too short to bisect.
  template <Real CurvePiece<Real>::* end>
  FD_INLINE const CurveSegment<Real>& find(Real value) const {
    const CurveSegment<Real>* segment = first;
    for (int left = count; left > 8; left -= left / 2) {
      if (value > look_up(segment[left / 2 - 1].*end)) segment += left / 2;
    }
    while (value > look_up(segment->*end)) ++segment;
    return *segment;
  }
};

/// Per area, between the centres of two cells of different materials. The order of the two does
/// not change the bits.
template <class Real>
FD_INLINE Real series_conductance(Real conductivity, Real width, Real other_conductivity,
                                  Real other_width, Real contact_resistance) {
  const Real product = conductivity * other_conductivity;
  if (product == 0) return 0;
  return 2 * product /
         (width * other_conductivity + other_width * conductivity +
          2 * contact_resistance * product);
}

/// Within one material the mean conductivity is used, which is exact where it is linear in the
/// temperature.
template <class Real>
FD_INLINE Real mean_conductance(Real conductivity, Real other_conductivity, Real inverse_gap) {
  return (conductivity + other_conductivity) * (inverse_gap / 2);
}

}  // namespace fdsolve

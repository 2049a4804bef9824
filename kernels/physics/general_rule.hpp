#pragma once

#include "kernels/physics/grid_view.hpp"
#include "kernels/physics/kind_heat.hpp"
#include "kernels/physics/material_curve.hpp"

namespace fdsolve {

/// The step for stretched grids and for materials that change with temperature.
///
/// Most neighbours are of one material and on one piece of its curve. Between those, heat follows
/// from their rises above the piece's start, without a look-up. A traversal that finds many such
/// cells together may call `conduct` and `finish` itself, and gets the same bits.
template <class RealType>
struct GeneralRule {
  using Real = RealType;
  static constexpr bool reads_kinds = true;

  struct alignas(4 * sizeof(Real)) MaterialEntry {
    /// The conductivity along each axis over the largest; negative if that changes on heating.
    std::array<Real, 3> anisotropy;
    Real rate;  ///< The step over the base capacity.
  };

  struct alignas(16) KindEntry {
    int material;  ///< Voids are material 0, which conducts nothing.
    int first_segment;
    int segment_count;
  };

  struct Sample {
    Real temperature;
    Real conductivity;  ///< Along one axis.
    int material;
  };

  /// One piece of one material's curve.
  struct Stretch {
    CurvePiece<Real> piece;
    MaterialEntry entry;
    Real lowest_state;
    int material;

    FD_INLINE bool holds(Real state) const {
      return (state > lowest_state) & (state <= piece.end_state);
    }

    /// Whether `conduct` is right for it.
    FD_INLINE bool is_plain() const { return entry.anisotropy[0] >= 0; }

    FD_INLINE Sample sample(Real anisotropy, Real rise) const {
      return {piece.start_temperature + rise,
              anisotropy * std::fma(piece.largest_slope, rise, piece.largest_conductivity),
              material};
    }
  };

  /// `AxisSpacing::conduction` along each axis.
  using Conduction = std::array<std::array<Real, 2>, 3>;

  const Kind* kinds;
  const KindEntry* kind_entries;
  const MaterialEntry* materials;
  const CurveSegment<Real>* segments;
  int material_count;
  const Real* contact_resistance;  ///< [material][material]
  std::array<AxisSpacing<Real>, 3> spacing;
  KindHeat<Real> heat;  ///< Per volume.

  FD_INLINE Stretch stretch(Real state, Kind kind) const {
    const KindEntry entry = kind_entries[kind];
    const CurveSegment<Real>& segment = curve(entry).at_state(state);
    return {segment, materials[entry.material],
            &segment == curve(entry).first ? -std::numeric_limits<Real>::infinity()
                                           : segment.start_state,
            entry.material};
  }

  FD_INLINE std::array<Real, 2> conduction(int axis, int position) const {
    return look_up_pair(spacing[axis].conduction[position & spacing[axis].position_mask]);
  }

  /// Adds to `sum` the W/m^3 from neighbours on the cell's own stretch.
  FD_INLINE static Real conduct(Real sum, const Stretch& own, const Neighbourhood<Real>& rises,
                                const Conduction& conduction) {
    const Real slope = own.piece.largest_slope;
    const Real base = std::fma(slope, rises.centre, 2 * own.piece.largest_conductivity);
    FD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      Real along = 0;
      FD_UNROLL
      for (int end = 0; end < 2; ++end) {
        const Real other = rises.beside[2 * axis + end];
        along = std::fma(std::fma(slope, other, base),
                         conduction[axis][end] * (other - rises.centre), along);
      }
      sum = std::fma(own.entry.anisotropy[axis], along, sum);
    }
    return sum;
  }

  struct Centre {
    Cell cell;
    Index index;
    Real state;
    Real rise;
    int kind;
  };

  /// The next state, from the W/m^3 that are conducted in. `inflow` is in watts.
  FD_INLINE Real finish(int step, Real sum, const Stretch& own, const Centre& centre,
                        Real& inflow) const {
    if (centre.kind >= heat.first_heated) {
      Real gained =
          heat(step, centre.kind, centre.index, own.piece.start_temperature + centre.rise);
      sum += gained;
      FD_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        gained *= look_up(spacing[axis][centre.cell[axis]].width);
      inflow += gained;
    }
    return std::fma(own.entry.rate, sum, centre.state);
  }

  /// The next state of any cell.
  FD_INLINE std::array<Real, 1> operator()(int step, const std::array<Site<Real>, 1>& sites,
                                           Real& inflow) const {
    const auto& [cell, index, faces, states, cell_kinds] = sites[0];
    const Stretch own = stretch(states.centre, cell_kinds.centre);
    if (own.material == 0) return {states.centre};
    Neighbourhood<Real> rises{own.piece.rise(states.centre), {}};
    unsigned foreign = 0;
    FD_UNROLL
    for (int side = 0; side < side_count; ++side) {
      const Kind kind = cell_kinds.beside[side];
      const Real state = states.beside[side];
      const int material =
          kind == cell_kinds.centre ? own.material : look_up(kind_entries[kind].material);
      const bool is_alike = material == own.material && own.is_plain() && own.holds(state);
      rises.beside[side] = is_alike ? own.piece.rise(state) : rises.centre;
      foreign |= is_alike || material == 0 ? 0 : 1U << side;
    }
    Real sum = 0;
    // One side after another, so that the threads of a GPU take their different sides together.
    for (; foreign != 0; foreign &= foreign - 1) {
      const int side = lowest_bit(foreign);
      const int axis = axis_of(side);
      const Sample near = own.is_plain()
                              ? own.sample(pick(own.entry.anisotropy, axis), rises.centre)
                              : sample(axis, states.centre, cell_kinds.centre);
      sum += across(side, pick(cell, axis), near,
                    sample(axis, pick(states.beside, side), pick(cell_kinds.beside, side)));
    }
    sum = conduct(sum, own, rises,
                  {conduction(0, cell[0]), conduction(1, cell[1]), conduction(2, cell[2])});
    return {finish(step, sum, own, {cell, index, states.centre, rises.centre, cell_kinds.centre},
                   inflow)};
  }

 private:
  FD_INLINE MaterialCurve<Real> curve(const KindEntry& entry) const {
    return {segments + entry.first_segment, entry.segment_count};
  }

  FD_INLINE Sample sample(int axis, Real state, Kind kind) const {
    const KindEntry entry = kind_entries[kind];
    const auto& segment = curve(entry).at_state(state);
    const Real rise = segment.rise(state);
    return {segment.start_temperature + rise,
            std::fma(segment.conductivity_slope[axis], rise, segment.conductivity[axis]),
            entry.material};
  }

  /// W/m^3 through any one face.
  FD_INLINE Real across(int side, int position, const Sample& own, const Sample& other) const {
    const Spacing<Real>* here = &spacing[axis_of(side)][position];
    const Real conductance =
        own.material == other.material
            ? mean_conductance(own.conductivity, other.conductivity,
                               look_up(here->inverse_gap[side % 2]))
            : series_conductance(
                  own.conductivity, look_up(here->width), other.conductivity,
                  look_up(here[is_upper(side) ? 1 : -1].width),
                  look_up(contact_resistance[own.material * material_count + other.material]));
    return conductance * (other.temperature - own.temperature) * look_up(here->inverse_width);
  }
};

}  // namespace fdsolve

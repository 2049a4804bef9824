#pragma once

#include "kernels/physics/place_value.hpp"

namespace fdsolve {

/// A heat flow of `gain - loss * value`.
struct LinearHeat {
  double gain = 0;
  double loss = 0;
};

/// A boundary condition at one face and time. Areas are the true surface's.
template <class Value>
struct SurfaceInputs {
  bool is_fixed = false;
  Value ambient{};  ///< Or the fixed value.
  Value transfer{};
  Value flux{};
  double even_flux = 0;  ///< From a total power.
  Value emission{};      ///< Emissivity times the Stefan-Boltzmann constant.
  Value surroundings{};
  double absolute_zero = 0;
};

/// The law of a face. `conductance` is that of the half cell behind it, per area of the cell's
/// face; `share` is the true area over that area.
struct FaceLaw : SurfaceInputs<double> {
  struct State {
    double inflow;  ///< Per area of the cell's face.
    double surface;
    double loss = 0;  ///< How much the inflow falls per degree of the cell.
  };

  /// Without radiation.
  FD_INLINE LinearHeat linear(double conductance, double share) const {
    if (is_fixed) return {conductance * ambient, conductance};
    const double film = share * transfer;
    const double passed = film > 0 ? conductance / (conductance + film) : 1;
    return {passed * (share * (flux + even_flux) + film * ambient), passed * film};
  }

  FD_INLINE State solve(double conductance, double share, double cell) const {
    if (is_fixed) return {conductance * (ambient - cell), ambient, conductance};
    FaceLaw tangent = *this;
    tangent.ambient = ambient - cell;
    State state = tangent.behind(conductance, share, cell);
    if (emission == 0) return state;
    // Newton's method. The loss is convex in the surface's value, so it always converges.
    for (int iteration = 0; iteration < 100; ++iteration) {
      const double hot = std::max(state.surface - absolute_zero, 0.0);
      const double cold = surroundings - absolute_zero;
      const double slope = 4 * emission * hot * hot * hot;
      const double radiated = emission * (hot * hot + cold * cold) * (hot + cold) * (hot - cold);
      tangent.transfer = transfer + slope;
      tangent.ambient = 0;
      tangent.flux = flux + transfer * (ambient - cell) - radiated + slope * (state.surface - cell);
      const double before = state.surface;
      state = tangent.behind(conductance, share, cell);
      if (!(std::fabs(state.surface - before) > 1e-9 * (hot + cold))) break;
    }
    return state;
  }

 private:
  /// For a law whose values count from `cell`.
  FD_INLINE State behind(double conductance, double share, double cell) const {
    const auto [inflow, loss] = linear(conductance, share);
    return {inflow, conductance > 0 ? cell + inflow / conductance : cell, loss};
  }
};

struct SurfaceLaw : SurfaceInputs<PlaceValue> {
  FD_INLINE FaceLaw at(const Place& place) const {
    const std::array<const PlaceValue*, 5> inputs{&ambient, &transfer, &flux, &emission,
                                                  &surroundings};
    std::array<double, 5> values{};
    for (int i = 0; i < 5; ++i) values[i] = inputs[i]->at(place);
    // A formula that goes negative here would feed heat against the gradient: it fails the run.
    if (values[1] < 0 || values[3] < 0) values[2] = not_a_number;
    return {{is_fixed, values[0], values[1], values[2], even_flux, values[3], values[4],
             absolute_zero}};
  }
};

/// A cell's face that a boundary covers.
struct SurfaceFace {
  static constexpr unsigned whole = 1U << 28;

  Cell cell;
  unsigned side : 3;
  unsigned scaled_share : 29;

  /// The true area over the area of the cell's face.
  FD_INLINE double share() const { return static_cast<double>(scaled_share) / whole; }

  /// Faces sort as their cells lie in memory, and then by side.
  FD_INLINE bool comes_before(const Cell& other, int other_side) const {
    for (int axis = 2; axis >= 0; --axis) {
      if (cell[axis] != other[axis]) return cell[axis] < other[axis];
    }
    return static_cast<int>(side) < other_side;
  }

  FD_INLINE bool belongs_to(const Cell& other) const {
    return cell[0] == other[0] && cell[1] == other[1] && cell[2] == other[2];
  }
};

/// The sorted faces of one boundary, and its law.
struct PatchView {
  const SurfaceFace* faces;
  int count;
  SurfaceLaw law;

  /// The position of a face in `faces`, or -1.
  FD_INLINE int find(const Cell& cell, int side) const {
    int low = 0;
    for (int high = count; low < high;) {
      const int middle = low + (high - low) / 2;
      if (faces[middle].comes_before(cell, side)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < count && faces[low].belongs_to(cell) && faces[low].side == side ? low : -1;
  }
};

}  // namespace fdsolve

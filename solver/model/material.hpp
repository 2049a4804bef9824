#pragma once

#include <optional>
#include <string>

#include "kernels/physics/material_curve.hpp"
#include "solver/model/table.hpp"

namespace fdsolve {

/// Temperatures, and so conductivity and specific heat, are in degrees of the results' unit.
struct Material {
  struct Melting {
    double latent_heat;  ///< Per mass.
    double solidus;
    double liquidus;
  };

  std::string name;
  std::array<Table, 3> conductivity{Table::constant(1), Table::constant(1), Table::constant(1)};
  Table density = Table::constant(1);
  Table specific_heat = Table::constant(1);
  std::optional<Melting> melting;

  /// Per volume, below the first row of any table.
  double base_capacity() const {
    return density.rows.front().value * specific_heat.rows.front().value;
  }
  double least_capacity() const { return density.min() * specific_heat.min(); }

  /// Whether the state differs from the temperature.
  bool has_enthalpy() const { return melting || density.varies() || specific_heat.varies(); }

  bool conductivity_varies() const { return std::ranges::any_of(conductivity, &Table::varies); }
  bool is_linear() const { return !has_enthalpy() && !conductivity_varies(); }

  /// The conductivity along each axis over the largest, if that is the same at all temperatures.
  std::optional<std::array<double, 3>> anisotropy() const;

  std::vector<CurveSegment<double>> curve() const;
};

}  // namespace fdsolve

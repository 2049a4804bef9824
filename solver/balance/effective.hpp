#pragma once

#include "solver/balance/steady.hpp"

namespace fdsolve {

/// How a sample conducts along one axis.
struct EffectiveAxis {
  int axis;
  double conductivity = 0;
  std::optional<double> tortuosity;  ///< None if the sample does not percolate.
  double connected_fraction = 0;     ///< Of the volume that conducts.
  Index iterations = 0;
};

/// Solves along each of the case's axes, and leaves the last field in `state`.
std::vector<EffectiveAxis> solve_effective(const Problem& problem, HeatState& state,
                                           const Watch& watch);

/// Each material's and each void's share of the grid's volume.
std::vector<std::pair<std::string, double>> phase_fractions(const Problem& problem);

}  // namespace fdsolve

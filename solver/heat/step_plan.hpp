#pragma once

#include <compare>

#include "solver/heat/surface.hpp"
#include "solver/heat/volume_source.hpp"

namespace fdsolve {

/// A boundary's faces on one axis of a cell, or a source's share of it.
struct HeatTerm {
  int owner;  ///< Into the surfaces, or into the sources.
  int axis;   ///< -1 for a source.

  auto operator<=>(const HeatTerm&) const = default;
};

struct CellKind {
  int part;
  std::map<HeatTerm, double> terms;

  bool operator==(const CellKind&) const = default;
};

/// Which rule steps a case, and how each boundary and source enters it. Those that are inside the
/// rule can be fused. The live ones are applied after every single step.
struct StepPlan {
  enum class Rule : std::uint8_t { uniform, composite, general };

  Rule rule = Rule::uniform;

  // For the uniform rule.
  std::array<int, side_count> surface_of_side{-1, -1, -1, -1, -1, -1};
  std::vector<int> whole_sources;

  // For the others.
  std::vector<CellKind> kinds;
  std::vector<int> cell_sources;  ///< Constant in time, and stored for every cell.

  std::vector<int> live_surfaces;
  std::vector<int> live_sources;
};

/// Turns the map's labels from parts into kinds.
StepPlan plan_steps(const Case& spec, PartMap& map, const std::vector<Patch>& patches,
                    const std::vector<Surface>& surfaces, const std::vector<VolumeSource>& sources);

}  // namespace fdsolve

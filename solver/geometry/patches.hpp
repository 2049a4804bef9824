#pragma once

#include "kernels/physics/surface_law.hpp"
#include "solver/geometry/part_map.hpp"

namespace fdsolve {

/// The faces that one boundary covers, in order.
struct Patch {
  std::vector<SurfaceFace> faces;   ///< Of this rank's cells, in local positions.
  std::vector<SurfaceFace> beside;  ///< Of the halo layers that touch those.
  // Over all ranks.
  std::array<Index, side_count> counts{};
  double area = 0;  ///< The true area.
  bool is_slanted = false;
};

/// One patch for each of the case's boundaries. Where two cover a face, the later has it.
std::vector<Patch> find_patches(const Case& spec, const PartMap& map);

}  // namespace fdsolve

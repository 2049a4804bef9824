#pragma once

#include "kernels/ops/interpolate.hpp"
#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// The case's probes, placed in their cells.
class Probes {
 public:
  /// Refuses a probe that is outside the solid.
  explicit Probes(const Problem& problem);

  std::vector<double> read(HeatState& state, double time) const;

 private:
  const Problem& problem_;
  std::vector<std::size_t> numbers_;  ///< Of all ranks' probes in the case, rank by rank.
  Buffer<ProbeSite> sites_;
  Buffer<double> values_;
};

}  // namespace fdsolve

#pragma once

#include "kernels/ops/interpolate.hpp"
#include "solver/heat/problem.hpp"

namespace fdsolve {

/// The case's probes, placed in their cells.
class Probes {
 public:
  /// Refuses a probe that is outside the solid.
  explicit Probes(const Problem& problem);

  std::vector<double> read(const FieldView& temperature, double time) const;

 private:
  const Problem& problem_;
  Buffer<ProbeSite> sites_;
  Buffer<double> values_;
};

}  // namespace fdsolve

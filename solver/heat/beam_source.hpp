#pragma once

#include "kernels/core/tally.hpp"
#include "kernels/ops/beam.hpp"
#include "solver/geometry/regions.hpp"
#include "solver/heat/device_value.hpp"

namespace fdsolve {

/// A Gaussian beam that shines along -z and follows its path.
class BeamSource {
 public:
  BeamSource(const Case& spec, const Source& source, const Regions& regions, const PartMap& map,
             Device device);

  /// Deposits a step's energy along the path, adding what the solid takes to `deposited`. Returns
  /// what a solid under the whole beam would have taken. A moment's power acts for `fields.step`.
  double apply(const StepFields& fields, const Interval& interval, Tally& deposited) const;

  /// The direction of the latest move.
  std::array<double, 2> heading(double time) const;

 private:
  double follow_path(const StepFields& fields, const Interval& interval, double weight,
                     Tally& deposited) const;
  void deposit(BeamSpot spot, Tally& deposited) const;

  const Grid* grid_;
  const Domain* domain_;
  const Source* source_;
  const Beam* beam_;
  Device device_;
  CoveredCells cells_;
  Buffer<int> top_;
  double longest_move_;  ///< Between two spots that stand for a moving beam.
};

}  // namespace fdsolve

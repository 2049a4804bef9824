#pragma once

#include "kernels/core/tally.hpp"
#include "solver/heat/problem.hpp"

namespace fdsolve {

/// Applies those of some sources that are no exchange. Many even ones, such as a floorplan's
/// blocks, take one loop over the cells instead of one each.
class SourceBatch {
 public:
  SourceBatch(const Problem& problem, const std::vector<int>& indices);

  void apply(const StepFields& fields, const Interval& interval, Tally& added) const;

 private:
  Device device_;
  std::vector<const VolumeSource*> single_;
  std::vector<const VolumeSource*> joint_;
  Tables tables_;
  Buffer<double> densities_;
  ApplySources operation_{};
};

}  // namespace fdsolve

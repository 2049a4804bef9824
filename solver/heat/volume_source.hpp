#pragma once

#include "kernels/ops/live_terms.hpp"
#include "solver/geometry/regions.hpp"
#include "solver/heat/device_value.hpp"

namespace fdsolve {

/// A source of the case, other than a beam, with its cells.
class VolumeSource {
 public:
  VolumeSource(const Case& spec, const Source& source, const Regions& regions, const PartMap& map,
               Device device);

  const Source& source() const { return *source_; }
  const Coverage& whole() const { return cells_.whole; }
  const Coverage& coverage() const { return cells_.coverage; }

  /// Whether it is the same in all its cells, apart from those that the edge of a box cuts.
  bool is_even() const;
  bool varies_in_time() const;

  PlaceValue density(const Interval& interval) const;

  /// Per volume, for an even source.
  LinearHeat linear(const Interval& interval) const;

  ApplySource exchange(const StepFields& fields, const Interval& interval) const;

  /// The largest exchange coefficient anywhere at any time.
  double stiffest(Device device) const;

 private:
  const Source* source_;
  CoveredCells cells_;
  double volume_;
  DeviceValue strength_;
  DeviceValue exchange_;
  DeviceValue ambient_;
};

}  // namespace fdsolve

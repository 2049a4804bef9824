#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/physics/place_value.hpp"
#include "solver/model/grid.hpp"
#include "solver/model/value.hpp"
#include "solver/parallel/domain.hpp"

namespace fdsolve {

/// A `Value` with its formula, if it varies by place, compiled onto the device.
class DeviceValue {
 public:
  DeviceValue(const Value& value, const Grid& grid, const Domain& domain, Device device);

  /// For a heat flow, times `scale`: see `supplied`. A formula in place and time is taken at the
  /// interval's instant.
  PlaceValue supply(const Interval& interval, const Value& scale = Value{1}) const {
    return with_factor(supplied(*value_, interval, scale), interval);
  }

  /// For any other value: see `prevailing`.
  PlaceValue during(const Interval& interval) const {
    return with_factor(prevailing(*value_, interval), interval);
  }

 private:
  PlaceValue with_factor(double factor, const Interval& interval) const {
    return {factor, {code_.data(), static_cast<int>(code_.size())}, interval.instant()};
  }

  const Value* value_;
  std::vector<Buffer<double>> tables_;
  Buffer<Instruction> code_;
};

}  // namespace fdsolve

#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/physics/place_value.hpp"
#include "solver/model/grid.hpp"
#include "solver/model/value.hpp"

namespace fdsolve {

/// A step, or with both ends the same an instant.
struct Interval {
  double start;
  double end;
};

/// A `Value` with its formula, if it varies by place, compiled onto the device.
class DeviceValue {
 public:
  DeviceValue(const Value& value, const Grid& grid, Device device);

  /// The value times `scale`. What varies only in time is averaged over the interval; a formula in
  /// place and time is taken in its middle.
  PlaceValue during(const Interval& interval, const Value& scale = Value{1}) const {
    return {mean_product(*value_, scale, interval.start, interval.end),
            {code_.data(), static_cast<int>(code_.size())},
            (interval.start + interval.end) / 2};
  }

 private:
  const Value* value_;
  std::vector<Buffer<double>> tables_;
  Buffer<Instruction> code_;
};

}  // namespace fdsolve

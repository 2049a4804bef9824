#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/core/executor.hpp"

namespace fdsolve {

/// A running total that kernels add to. Each thread block has a slot of its own, which makes the
/// total independent of the order in which blocks run.
class Tally {
 public:
  explicit Tally(Device device) : slots_(device, accumulator_count) {}

  /// At least `count` slots on the device.
  Sum* slots(Index count = accumulator_count);

  /// The total since the last call.
  double collect();

 private:
  Buffer<Sum> slots_;
  double carried_ = 0;
  bool used_ = false;
};

struct DrainSums {
  using Result = Sum;
  Sum* slots;

  FD_INLINE void operator()(const Cell& cell, Sum& total) const {
    Sum& slot = slots[Index{cell[1]} * accumulator_count + cell[0]];
    total.merge(slot);
    slot = {};
  }
};

}  // namespace fdsolve

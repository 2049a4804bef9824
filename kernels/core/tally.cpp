#include "kernels/core/tally.hpp"

#include <utility>

namespace fdsolve {

Sum* Tally::slots(Index count) {
  if (std::cmp_greater(count, slots_.size())) {
    carried_ = collect();
    slots_ = Buffer<Sum>(slots_.device(), round_up<Index>(count, accumulator_count));
  }
  used_ = true;
  return slots_.data();
}

double Tally::collect() {
  if (!std::exchange(used_, false)) return 0;
  const Box all{{}, {accumulator_count, static_cast<int>(slots_.size() / accumulator_count), 1}};
  return std::exchange(carried_, 0) + reduce(slots_.device(), all, DrainSums{slots_.data()}).value;
}

}  // namespace fdsolve

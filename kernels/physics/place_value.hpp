#pragma once

#include "kernels/physics/formula.hpp"

namespace fdsolve {

/// An input as kernels see it during one step: a number, times a formula if it varies by place.
struct PlaceValue {
  double factor = 0;
  Formula formula;
  double time = 0;

  FD_INLINE double at(const Place& place) const {
    return formula.length == 0 ? factor : factor * formula.evaluate<1>(place, time)[0];
  }
};

}  // namespace fdsolve

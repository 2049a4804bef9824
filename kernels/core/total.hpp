#pragma once

#include "kernels/core/portability.hpp"

namespace fdsolve {

/// A sum that also keeps what each addition rounds away. With twice the digits of its terms, its
/// value does not show their order, and so not how they were shared among threads or ranks.
struct Total {
  double high = 0;
  double low = 0;

  FD_INLINE void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }

  FD_INLINE void merge(const Total& other) {
    add(other.high);
    low += other.low;
  }

  FD_INLINE double value() const { return high + low; }
};

}  // namespace fdsolve

#pragma once

#include "kernels/ops/balance.hpp"

// Sums of whole fields, which the stages of the second-order methods are made of.

namespace fdsolve {

/// A weighted sum of how far some fields are from `base`. Taking differences keeps an even field
/// exactly even.
struct Mix {
  static constexpr int most_terms = 3;

  FieldView base;
  std::array<FieldView, most_terms> fields;
  std::array<double, most_terms> weights;

  FD_INLINE double at(Index index) const {
    const double from = base.stored(index);
    double sum = 0;
    FD_UNROLL
    for (int i = 0; i < most_terms; ++i) {
      if (weights[i] != 0) sum += weights[i] * (fields[i].stored(index) - from);
    }
    return sum;
  }
};

/// `to` may be one of the mix's fields.
struct StoreMix {
  static constexpr bool is_short = true;
  Layout layout;
  Mix mix;
  FieldView to;

  FD_INLINE void operator()(const Cell& cell) const {
    const Index index = layout.index(cell);
    to.store(index, mix.base.stored(index) + mix.at(index));
  }
};

/// The largest value of a mix of states, in degrees, and the range of a step's temperatures.
struct MeasureError {
  struct Result {
    double error = 0;
    Moments temperatures;

    FD_INLINE void merge(const Result& other) {
      error = std::max(error, other.error);
      temperatures.merge(other.temperatures);
    }
  };

  BodyView body;
  Mix error;
  FieldView state;

  FD_INLINE void operator()(const Cell& cell, Result& result) const {
    const Index index = body.index(cell);
    if (!body.cells.is_solid(index)) return;
    const auto curve = body.curve(index);
    const double before = error.base.value(index);
    const double after = state.value(index);
    const double warming = std::max(curve.at_state(before).warming_at(before),
                                    curve.at_state(after).warming_at(after));
    result.error = std::max(result.error, warming * std::fabs(error.at(index)));
    result.temperatures.add(curve.temperature(after));
  }
};

}  // namespace fdsolve

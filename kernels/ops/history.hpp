#pragma once

#include "kernels/ops/live_terms.hpp"

namespace fdsolve {

/// The dose rate doubles with each kelvin above 43 degrees Celsius, and falls fourfold with each
/// below. This is its mean while the excess goes from one value to the other in a straight line.
FD_INLINE double mean_dose_rate(double from, double to) {
  constexpr double log_two = 0.6931471805599453;
  const auto rate = [](double excess) { return std::exp2(excess < 0 ? 2 * excess : excess); };
  if (std::fabs(to - from) < 1e-3) return rate((from + to) / 2);
  const auto integral = [&](double excess) {
    return excess < 0 ? rate(excess) / 2 : rate(excess) - 0.5;
  };
  return (integral(to) - integral(from)) / (log_two * (to - from));
}

/// Updates the fields that remember a cell's past. Those not asked for are null.
struct GatherHistory {
  StepFields fields;
  double* peak;
  double* dose;           ///< Equivalent minutes at 43 degrees Celsius.
  double* cooling_rate;   ///< Degrees a second.
  double freezing_point;  ///< Of water, in the field's unit.
  double kelvins_per_degree;

  FD_INLINE void operator()(const Cell& cell) const {
    const BodyView& body = fields.body;
    const Index index = body.index(cell);
    if (!body.cells.is_solid(index)) return;
    const auto curve = body.curve(index);
    const double after = curve.temperature(fields.after.value(index));
    if (peak != nullptr && after > peak[index]) peak[index] = after;
    if (dose != nullptr) {
      const auto excess = [&](double value) {
        return (value - freezing_point) * kelvins_per_degree - 43;
      };
      dose[index] +=
          fields.step / 60 *
          mean_dose_rate(excess(curve.temperature(fields.before.value(index))), excess(after));
    }
    if (cooling_rate != nullptr) {
      const double solidus = body.material(index).solidus_state;
      const double from = fields.before.value(index);
      const double to = fields.after.value(index);
      if (from > solidus && to <= solidus) {
        // The solid's own rate: within the step, latent heat would hide part of it.
        cooling_rate[index] = (from - to) * curve.at_state(to).warming / fields.step;
      }
    }
  }
};

}  // namespace fdsolve

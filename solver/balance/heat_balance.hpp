#pragma once

#include "solver/balance/conduction.hpp"
#include "solver/heat/source_batch.hpp"

namespace fdsolve {

/// The heat that each cell has left over, and how that changes with the temperatures. Heat flows
/// are in the unit of the conduction's weights, times degrees.
class HeatBalance {
 public:
  struct Sums : BalanceSums {
    double added;   ///< By boundaries and sources.
    double missed;  ///< By beams.

    double norm() const { return std::sqrt(squares); }

    /// Rounding the temperatures alone leaves a norm and a `net` of less than these.
    double norm_floor() const { return 4 * epsilon * std::sqrt(conducted_squares); }
    double net_floor() const { return 8 * epsilon * (leaked + gross); }

    static constexpr double epsilon = std::numeric_limits<double>::epsilon();
  };

  explicit HeatBalance(const Problem& problem);

  const Conduction& conduction() const { return conduction_; }

  /// Whether the leaks depend on the temperature, or on the time.
  bool radiates() const;
  bool leaks_vary_in_time() const;

  /// Sets the residual and the leaks, and with enthalpy `temperature`.
  Sums evaluate(const Interval& moment, const Storage& storage, const FieldView& temperature,
                double* residual);

 private:
  const Problem& problem_;
  Conduction conduction_;
  SourceBatch supply_;
  Tally heat_;
  Tally beams_;
};

}  // namespace fdsolve

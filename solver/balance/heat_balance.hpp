#pragma once

#include "solver/balance/conduction.hpp"

namespace fdsolve {

/// The heat that each cell has left over, and how that changes with the temperatures. Heat flows
/// are in the unit of the conduction's weights, times degrees.
class HeatBalance {
 public:
  struct Sums : BalanceSums {
    double exchanged;  ///< What boundaries and exchange sources bring.

    double norm() const { return std::sqrt(squares); }

    /// Rounding the temperatures alone leaves a norm and a `net` of less than these.
    double norm_floor() const { return 4 * epsilon * std::sqrt(conducted_squares); }
    double net_floor() const { return 8 * epsilon * (leaked + gross); }

    static constexpr double epsilon = std::numeric_limits<double>::epsilon();
  };

  struct Supply {
    double taken;
    double missed;  ///< By beams.
  };

  HeatBalance(const Problem& problem, double* residual);

  const Conduction& conduction() const { return conduction_; }
  double* residual() const { return residual_; }

  /// Whether the leaks depend on the temperature, or on the time.
  bool radiates() const;
  bool leaks_vary_in_time() const;

  /// Adds the heat that does not depend on the temperature.
  Supply add_supply(const Interval& moment, double* to);

  /// Sets the residual and the leaks, and with enthalpy `temperature`. Without `known` heat, the
  /// supply is worked out here.
  Sums evaluate(const Interval& moment, const Storage& storage, const FieldView& temperature,
                const double* known);

 private:
  StepFields fields(const FieldView& temperature, double* to) const;

  const Problem& problem_;
  Conduction conduction_;
  double* residual_;
  Tally heat_;
  Tally beams_;
};

}  // namespace fdsolve

#pragma once

#include "kernels/core/fourier.hpp"
#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// A correlation coefficient against the lag along one axis.
struct CorrelationCurve {
  std::vector<double> lags;  ///< In metres; negative too if two signals differ.
  std::vector<double> values;
  double length = not_a_number;  ///< The lag by which it has fallen to 1/e of its value at 0.
};

/// One correlation of the case.
class Correlation {
 public:
  Correlation(const Problem& problem, HeatState& state, const CorrelationRequest& request);

  const std::string& name() const { return request_->name; }
  std::array<CorrelationCurve, 3> measure();

  /// By axis, as they were last measured.
  const Point& lengths() const { return lengths_; }

 private:
  struct LagSums {
    std::vector<double> by_lag;  ///< Negative lags count from the end.
    std::array<double, 2> squares;
  };

  PartSet parts_of(const std::string& name) const;
  Signal signal(const std::string& name) const;
  LagSums sum_products(int axis, const Signal& first, const std::optional<Signal>& second) const;
  CorrelationCurve curve(int axis, const Signal& first, const std::optional<Signal>& second) const;

  const Problem* problem_;
  HeatState* state_;
  const CorrelationRequest* request_;
  Point lengths_{};
  mutable std::array<Fourier, 3> transforms_;
};

}  // namespace fdsolve

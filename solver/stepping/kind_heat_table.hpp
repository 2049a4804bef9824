#pragma once

#include "kernels/physics/kind_heat.hpp"
#include "solver/stepping/rule_runner.hpp"

namespace fdsolve {

/// Keeps the heat of each kind of cell, and of each cell if there are such sources, on the device.
template <class Real>
class KindHeatTable {
 public:
  /// `scale` turns W/m^3 into the rule's unit.
  KindHeatTable(const Problem& problem, double scale);

  /// For the next `depth` steps.
  KindHeat<Real> update(const Steps& steps, int depth, double reference, bool is_new);

 private:
  using Law = typename KindHeat<Real>::Law;

  void append_laws(const Interval& interval, double reference, std::vector<Law>& laws) const;

  const Problem& problem_;
  double scale_;
  bool varies_ = false;
  Buffer<Law> laws_;
  Buffer<Real> cell_gain_;
};

}  // namespace fdsolve

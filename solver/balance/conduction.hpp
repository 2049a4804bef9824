#pragma once

#include "kernels/core/segments.hpp"
#include "kernels/ops/balance.hpp"
#include "solver/heat/problem.hpp"
#include "solver/linear/border.hpp"

namespace fdsolve {

/// A body's conductances as a graph, in both precisions. Lengths and conductivities are scaled to
/// about 1, which keeps single precision in its range at any scale.
class Conduction {
 public:
  /// Refuses a grid whose cells a graph cannot number.
  explicit Conduction(const Problem& problem);

  /// The W/K of a weight of 1.
  double unit() const { return length_ * conductivity_; }

  const GridGraph<double>& exact() const { return exact_; }
  const GridGraph<float>& rough() const { return rough_; }
  const Border& border() const { return border_; }
  double* leaks() const { return leaks_.data(); }
  bool varies() const { return factors_.size() > 0; }

  /// With the arrays that belong here filled in.
  OpenBalance opening() const;

  static bool can_number(const Layout& layout) {
    return !ranks::any(layout.size() >= std::numeric_limits<int>::max() - Segments::longest);
  }

 private:
  template <class Real>
  GridGraph<Real> make_graph(const Problem& problem, const std::vector<Point>& conductivities);

  Tables tables_;
  Border border_;
  double length_ = infinity;
  double conductivity_ = 0;
  const Point* usual_conductivities_ = nullptr;
  Buffer<double> factors_;
  Buffer<double> leaks_;
  GridGraph<double> exact_{};
  GridGraph<float> rough_{};
};

}  // namespace fdsolve

#pragma once

#include "kernels/core/analysis.hpp"
#include "solver/heat/problem.hpp"
#include "solver/heat/spacings.hpp"

namespace fdsolve {

/// Gradients of fields on the problem's grid, in the field's unit per metre.
class GradientField {
 public:
  explicit GradientField(const Problem& problem)
      : body_(problem.body()),
        spacings_(with_real(problem.spec().compute.precision, [&]<class Real>(Real) {
          return AnySpacings(
              Spacings<Real>(problem.spec().grid, problem.domain(), problem.device()));
        })) {}

  /// Writes three components a cell, or the length. `to` starts at the box's first plane.
  template <int Components>
  void write(const FieldView& field, const Box& planes, void* to) const {
    std::visit(
        [&]<class Real>(const Spacings<Real>& spacings) {
          const CellMap& cells = body_.view().cells;
          const Gradient<Real> gradient{body_.layout(), field.as<Real>(),
                                        body_.has_voids() ? cells.kinds : nullptr,
                                        cells.first_solid, spacings.view()};
          write_gradient<Components>(body_.device(), gradient, planes.low[2], planes.high[2],
                                     static_cast<Real*>(to));
        },
        spacings_);
  }

 private:
  using AnySpacings = std::variant<Spacings<float>, Spacings<double>>;

  const Body& body_;
  AnySpacings spacings_;
};

}  // namespace fdsolve

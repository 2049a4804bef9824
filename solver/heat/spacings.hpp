#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/physics/grid_view.hpp"
#include "solver/model/grid.hpp"
#include "solver/parallel/domain.hpp"

namespace fdsolve {

/// The distances along each axis in a stencil's precision.
template <class Real>
class Spacings {
 public:
  Spacings(const Grid& grid, const Domain& domain, Device device);

  const std::array<AxisSpacing<Real>, 3>& view() const { return view_; }

 private:
  std::array<AxisSpacing<Real>, 3> view_{};
  std::array<Buffer<Spacing<Real>>, 3> axes_;
  std::array<Buffer<std::array<Real, 2>>, 3> conduction_;
};

}  // namespace fdsolve

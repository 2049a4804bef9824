#include "solver/heat/spacings.hpp"

namespace fdsolve {

template <class Real>
Spacings<Real>::Spacings(const Grid& grid, const Domain& domain, Device device) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto width = [&](int position) {
      return grid.axes[axis].widths()[domain.global(axis, position)];
    };
    const bool is_even = grid.axes[axis].is_even();
    std::vector<Spacing<Real>> table;
    std::vector<std::array<Real, 2>> conduction;
    for (int position = -1; position <= (is_even ? 1 : domain.layout().cells[axis] + 3);
         ++position) {
      const double own = width(position);
      const double below = (own + width(position - 1)) / 2;
      const double above = (own + width(position + 1)) / 2;
      const auto real = [](double value) { return static_cast<Real>(value); };
      table.push_back(
          {{real(1 / below), real(1 / above)},
           {real(above / (below * (below + above))), real(below / (above * (below + above)))},
           real(1 / own),
           real(own)});
      conduction.push_back({real(0.5 / (below * own)), real(0.5 / (above * own))});
    }
    axes_[axis] = Buffer<Spacing<Real>>(device, table);
    conduction_[axis] = {device, conduction};
    view_[axis] = {axes_[axis].data() + 1, conduction_[axis].data() + 1, is_even ? 0 : -1};
  }
}

template class Spacings<float>;
template class Spacings<double>;

}  // namespace fdsolve

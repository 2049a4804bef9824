#pragma once

#include <array>
#include <vector>

#include "kernels/core/box.hpp"

namespace fdsolve {

/// A box in metres.
struct Bounds {
  Point min;
  Point max;

  Bounds shifted(const Point& by) const {
    return {{min[0] + by[0], min[1] + by[1], min[2] + by[2]},
            {max[0] + by[0], max[1] + by[1], max[2] + by[2]}};
  }
};

/// The cells along one axis, in metres.
class Axis {
 public:
  static constexpr int most_cells = 100'000'000;
  /// Positions this share of a cell apart count as the same.
  static constexpr double tolerance = 1e-6;

  Axis() = default;
  Axis(double origin, int cells, double spacing);
  /// Becomes even if its widths are, to rounding.
  explicit Axis(std::vector<double> edges);

  int cells() const { return static_cast<int>(widths_.size()); }
  bool is_even() const { return is_even_; }
  const std::vector<double>& edges() const { return edges_; }
  const std::vector<double>& widths() const { return widths_; }
  double centre(int cell) const { return edges_[cell] + widths_[cell] / 2; }
  double length() const { return edges_.back() - edges_.front(); }

  /// The cell that holds a position, or the nearest one.
  int cell_at(double position) const;

  /// The first cell whose centre is not before a position; `cells()` if there is none.
  int first_centre_from(double position) const;

 private:
  std::vector<double> edges_;
  std::vector<double> widths_;
  bool is_even_ = true;
};

struct Grid {
  std::array<Axis, 3> axes;
  std::array<bool, 3> periodic{};

  Cell cells() const { return {axes[0].cells(), axes[1].cells(), axes[2].cells()}; }
  Box box() const { return {{}, cells()}; }
  bool is_uniform() const { return axes[0].is_even() && axes[1].is_even() && axes[2].is_even(); }
  double width(int axis, const Cell& cell) const { return axes[axis].widths()[cell[axis]]; }
  double volume(const Cell& cell) const { return width(0, cell) * width(1, cell) * width(2, cell); }

  /// The least width along x and y.
  double finest_across() const {
    return std::min(std::ranges::min(axes[0].widths()), std::ranges::min(axes[1].widths()));
  }

  /// The cells whose centres are in `bounds`: its lower faces count, its upper ones do not.
  Box centres_in(const Bounds& bounds) const;

  /// The cells that `bounds` overlaps.
  Box cells_under(const Bounds& bounds) const;
};

/// A stretch of an axis in which cells are at most `spacing` wide.
struct Refinement {
  double from;
  double to;
  double spacing;
};

/// An axis from `start` to `end` with a face at each of `faces` that is on it. Widths grow away
/// from the refinements, up to `max_spacing`. Returns no cells if it would take too many.
Axis fit_axis(double start, double end, double max_spacing, std::vector<double> faces,
              const std::vector<Refinement>& refinements);

}  // namespace fdsolve

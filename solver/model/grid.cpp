#include "solver/model/grid.hpp"

#include <algorithm>
#include <cmath>

#include "solver/model/table.hpp"

namespace fdsolve {

Axis::Axis(double origin, int cells, double spacing) : edges_(cells + 1), widths_(cells, spacing) {
  for (int i = 0; i <= cells; ++i) edges_[i] = origin + i * spacing;
}

Axis::Axis(std::vector<double> edges) : edges_(std::move(edges)), widths_(edges_.size() - 1) {
  const double mean = length() / cells();
  for (int i = 0; i < cells(); ++i) {
    widths_[i] = edges_[i + 1] - edges_[i];
    is_even_ = is_even_ && std::fabs(widths_[i] - mean) <= 1e-9 * mean;
  }
  if (is_even_) *this = Axis(edges_.front(), cells(), mean);
}

int Axis::cell_at(double position) const {
  const auto after = std::ranges::upper_bound(edges_, position) - edges_.begin();
  return std::clamp(static_cast<int>(after) - 1, 0, cells() - 1);
}

int Axis::first_centre_from(double position) const {
  const int cell = cell_at(position);
  return centre(cell) >= position - tolerance * widths_[cell] ? cell : cell + 1;
}

Box Grid::centres_in(const Bounds& bounds) const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = axes[axis].first_centre_from(bounds.min[axis]);
    box.high[axis] = axes[axis].first_centre_from(bounds.max[axis]);
  }
  return box;
}

Box Grid::cells_under(const Bounds& bounds) const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& line = axes[axis];
    // Far less than the bounds themselves, however small they are.
    const double inset = 1e-9 * std::min(bounds.max[axis] - bounds.min[axis], line.length());
    const double from = bounds.min[axis] + inset;
    const double to = bounds.max[axis] - inset;
    if (to <= line.edges().front() || from >= line.edges().back()) return {};
    box.low[axis] = line.cell_at(from);
    box.high[axis] = line.cell_at(to) + 1;
  }
  return box;
}

namespace {

/// How much wider than its neighbour a cell may be.
constexpr double grading = 0.2;

/// The faces that differ by more than rounding, with the two ends.
std::vector<double> distinct_faces(double start, double end, std::vector<double> faces) {
  const double slack = 1e-9 * (end - start);
  std::ranges::sort(faces);
  std::vector<double> distinct{start};
  for (const double face : faces) {
    if (face > distinct.back() + slack && face < end - slack) distinct.push_back(face);
  }
  distinct.push_back(end);
  return distinct;
}

}  // namespace

Axis fit_axis(double start, double end, double max_spacing, std::vector<double> faces,
              const std::vector<Refinement>& refinements) {
  const auto wanted_width = [&](double position) {
    double width = max_spacing;
    for (const Refinement& fine : refinements) {
      const double distance = std::max({fine.from - position, position - fine.to, 0.0});
      width = std::min(width, fine.spacing + std::log1p(grading) * distance);
    }
    return width;
  };
  faces = distinct_faces(start, end, std::move(faces));
  std::vector<double> edges{start};
  for (std::size_t interval = 0; interval + 1 < faces.size(); ++interval) {
    // Counts the cells wanted from the interval's start, and then cuts at equal counts.
    Table position_by_count{{{0, faces[interval]}}};
    for (double at = faces[interval], count = 0; at < faces[interval + 1];) {
      const double next = std::min(at + wanted_width(at) / 8, faces[interval + 1]);
      count += (next - at) / wanted_width((at + next) / 2);
      position_by_count.rows.push_back({count, next});
      at = next;
      if (count + static_cast<double>(edges.size()) > Axis::most_cells / 100.0) return {};
    }
    const double total = position_by_count.rows.back().argument;
    const int cells = std::max(1, static_cast<int>(std::ceil(total - Axis::tolerance)));
    for (int cell = 1; cell < cells; ++cell)
      edges.push_back(position_by_count.at(total * cell / cells));
    edges.push_back(faces[interval + 1]);
  }
  return Axis(std::move(edges));
}

}  // namespace fdsolve

#include "solver/geometry/cell_spans.hpp"

namespace fdsolve {

std::vector<CellSpan> cell_spans(const Grid& grid, const Box& window, const Shape& shape,
                                 const Point& shift, int axis) {
  const Bounds bounds = bounds_of(shape).shifted(shift);
  Lines lines{axis, {}, {}};
  Cell corner{};
  for (const int across : {lines.u_axis(), lines.v_axis()}) {
    const Axis& line = grid.axes[across];
    corner[across] = std::max(line.cell_at(bounds.min[across]), window.low[across]);
    const int last = std::min(line.cell_at(bounds.max[across]), window.high[across] - 1);
    if (last < corner[across]) return {};
    for (int cell = corner[across]; cell <= last; ++cell) {
      (across == lines.u_axis() ? lines.u : lines.v).push_back(line.centre(cell) - shift[across]);
    }
  }
  std::vector<CellSpan> found;
  for (Span span : spans_in(shape, lines)) {
    span.enter.position += shift[axis];
    span.leave.position += shift[axis];
    Cell first = corner;
    first[lines.u_axis()] += span.u;
    first[lines.v_axis()] += span.v;
    first[axis] = grid.axes[axis].first_centre_from(span.enter.position);
    found.push_back(
        {first, grid.axes[axis].first_centre_from(span.leave.position), span.enter, span.leave});
  }
  return found;
}

}  // namespace fdsolve

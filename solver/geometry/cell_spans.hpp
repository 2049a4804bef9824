#pragma once

#include <vector>

#include "solver/model/shape.hpp"

namespace fdsolve {

/// A shape's span on a line of cell centres.
struct CellSpan {
  Cell first;  ///< The first cell whose centre is in the span.
  int end;     ///< One past the last, along the line.
  Crossing enter;
  Crossing leave;
};

/// The spans of a shifted shape on the lines of cell centres along `axis` that pass through
/// `window`, those that hold no centre included.
std::vector<CellSpan> cell_spans(const Grid& grid, const Box& window, const Shape& shape,
                                 const Point& shift, int axis);

}  // namespace fdsolve

#pragma once

#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "solver/model/grid.hpp"
#include "solver/model/input_error.hpp"

namespace fdsolve {

struct Sphere {
  Point centre;
  double radius;
};

struct Cylinder {
  Point from;
  Point to;
  double radius;
};

/// A closed surface of triangles.
struct Mesh {
  std::vector<Point> vertices;
  std::vector<std::array<int, 3>> triangles;
  Bounds bounds;
  /// All triangles face the same way, so bodies that overlap can be told from cavities.
  bool is_oriented;

  /// From three corners a triangle. Welds corners that nearly coincide, and refuses an open
  /// surface.
  static Mesh weld(const std::vector<Point>& corners, const Origin& origin);
};

using Shape = std::variant<Bounds, Sphere, Cylinder, std::shared_ptr<const Mesh>>;

Bounds bounds_of(const Shape& shape);

/// Parallel lines along `axis`, through every pair of `u` on the next axis and `v` on the one
/// after.
struct Lines {
  int axis;
  std::vector<double> u;
  std::vector<double> v;

  int u_axis() const { return (axis + 1) % 3; }
  int v_axis() const { return (axis + 2) % 3; }
};

/// Where a line meets a surface, and the cosine between the two's directions.
struct Crossing {
  double position;
  double cosine;
};

/// A stretch of the line (`u`, `v`) that is inside a shape.
struct Span {
  int u;
  int v;
  Crossing enter;
  Crossing leave;
};

/// All that the solver knows of a shape comes from this. Sorted by `v`, `u` and position.
std::vector<Span> spans_in(const Shape& shape, const Lines& lines);

std::vector<Span> spans_in_mesh(const Mesh& mesh, const Lines& lines);

}  // namespace fdsolve

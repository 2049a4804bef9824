#include "solver/model/shape.hpp"

#include <cmath>
#include <optional>

namespace fdsolve {
namespace {

using Passage = std::optional<std::pair<Crossing, Crossing>>;

double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// `a + scale * b`
Point along(const Point& a, double scale, const Point& b) {
  return {a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]};
}

// The line runs along `axis` through `point`, which is 0 on that axis.

Passage pass(const Bounds& box, int axis, const Point& point) {
  for (int other = 0; other < 3; ++other) {
    const double slack = 1e-12 * (std::fabs(box.min[other]) + std::fabs(box.max[other]));
    const bool misses =
        point[other] < box.min[other] - slack || point[other] > box.max[other] + slack;
    if (other != axis && misses) return std::nullopt;
  }
  return {{{box.min[axis], 1}, {box.max[axis], 1}}};
}

Passage pass(const Sphere& sphere, int axis, const Point& point) {
  Point aside = along(point, -1, sphere.centre);
  aside[axis] = 0;
  const double squared = sphere.radius * sphere.radius - dot(aside, aside);
  if (squared <= 0) return std::nullopt;
  const double half = std::sqrt(squared);
  const double cosine = half / sphere.radius;
  return {{{sphere.centre[axis] - half, cosine}, {sphere.centre[axis] + half, cosine}}};
}

Passage pass(const Cylinder& cylinder, int axis, const Point& point) {
  const Point span = along(cylinder.to, -1, cylinder.from);
  const double length = std::sqrt(dot(span, span));
  const Point unit = along({}, 1 / length, span);
  const Point start = along(point, -1, cylinder.from);
  const double height = dot(start, unit);
  Crossing enter{-infinity, 1};
  Crossing leave{infinity, 1};

  // Between the two ends.
  if (std::fabs(unit[axis]) > 1e-12) {
    const double first = -height / unit[axis];
    const double second = (length - height) / unit[axis];
    enter = {std::min(first, second), std::fabs(unit[axis])};
    leave = {std::max(first, second), std::fabs(unit[axis])};
  } else if (height < 0 || height > length) {
    return std::nullopt;
  }

  // Within the radius.
  Point direction{};
  direction[axis] = 1;
  const Point drift = along(direction, -unit[axis], unit);
  const Point offset = along(start, -height, unit);
  const double speed = dot(drift, drift);
  const double nearest = speed > 1e-24 ? -dot(offset, drift) / speed : 0;
  const Point miss = along(offset, nearest, drift);
  const double squared = cylinder.radius * cylinder.radius - dot(miss, miss);
  if (squared <= 0) return std::nullopt;
  if (speed > 1e-24) {
    const double half = std::sqrt(squared / speed);
    const double cosine = half * speed / cylinder.radius;
    if (nearest - half > enter.position) enter = {nearest - half, cosine};
    if (nearest + half < leave.position) leave = {nearest + half, cosine};
  }
  if (enter.position >= leave.position) return std::nullopt;
  return {{enter, leave}};
}

template <class Convex>
std::vector<Span> spans(const Convex& shape, const Lines& lines) {
  std::vector<Span> found;
  for (int v = 0; v < std::ssize(lines.v); ++v) {
    for (int u = 0; u < std::ssize(lines.u); ++u) {
      Point point{};
      point[lines.u_axis()] = lines.u[u];
      point[lines.v_axis()] = lines.v[v];
      if (const Passage inside = pass(shape, lines.axis, point)) {
        found.push_back({u, v, inside->first, inside->second});
      }
    }
  }
  return found;
}

std::vector<Span> spans(const std::shared_ptr<const Mesh>& mesh, const Lines& lines) {
  return spans_in_mesh(*mesh, lines);
}

Bounds bounds(const Bounds& box) { return box; }
Bounds bounds(const std::shared_ptr<const Mesh>& mesh) { return mesh->bounds; }

Bounds bounds(const Sphere& sphere) {
  return {along(sphere.centre, -sphere.radius, {1, 1, 1}),
          along(sphere.centre, sphere.radius, {1, 1, 1})};
}

Bounds bounds(const Cylinder& cylinder) {
  const Point span = along(cylinder.to, -1, cylinder.from);
  Bounds box{};
  for (int axis = 0; axis < 3; ++axis) {
    const double rim =
        cylinder.radius * std::sqrt(std::max(1 - span[axis] * span[axis] / dot(span, span), 0.0));
    box.min[axis] = std::min(cylinder.from[axis], cylinder.to[axis]) - rim;
    box.max[axis] = std::max(cylinder.from[axis], cylinder.to[axis]) + rim;
  }
  return box;
}

}  // namespace

Bounds bounds_of(const Shape& shape) {
  return std::visit([](const auto& one) { return bounds(one); }, shape);
}

std::vector<Span> spans_in(const Shape& shape, const Lines& lines) {
  return std::visit([&](const auto& one) { return spans(one, lines); }, shape);
}

}  // namespace fdsolve

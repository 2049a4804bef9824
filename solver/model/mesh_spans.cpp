// Lines through a triangle mesh. Which triangles a line meets is decided on an integer lattice,
// exactly, so that a line through an edge or a vertex meets the surface once and never leaks.

#include <algorithm>
#include <cmath>
#include <tuple>

#include "solver/model/shape.hpp"

namespace fdsolve {
namespace {

using Flat = std::array<Index, 2>;

struct Hit {
  int u;
  int v;
  Crossing crossing;
  int direction;
};

/// Twice the signed area of a triangle.
Index area(const Flat& a, const Flat& b, const Flat& point) {
  return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);
}

/// The side of the edge that a point is on, once moved a very little along u and far less along v.
bool is_left(const Flat& a, const Flat& b, Index signed_area) {
  if (signed_area != 0) return signed_area > 0;
  return a[1] != b[1] ? b[1] < a[1] : b[0] > a[0];
}

class Rasteriser {
 public:
  Rasteriser(const Mesh& mesh, const Lines& lines) : mesh_(mesh), lines_(lines) {
    for (const double u : lines.u) u_.push_back(snap(lines.u_axis(), u));
    for (const double v : lines.v) v_.push_back(snap(lines.v_axis(), v));
  }

  void add(const std::array<int, 3>& triangle, std::vector<Hit>& hits) const {
    std::array<Point, 3> corners{};
    std::array<Flat, 3> flat{};
    for (int i = 0; i < 3; ++i) {
      corners[i] = mesh_.vertices[triangle[i]];
      flat[i] = {snap(lines_.u_axis(), corners[i][lines_.u_axis()]),
                 snap(lines_.v_axis(), corners[i][lines_.v_axis()])};
    }
    const Index whole = area(flat[0], flat[1], flat[2]);
    if (whole == 0) return;
    const double cosine = normal_cosine(corners);
    const auto [lowest, highest] = std::minmax({flat[0][1], flat[1][1], flat[2][1]});
    for (auto v = std::ranges::lower_bound(v_, lowest); v != v_.end() && *v <= highest; ++v) {
      const auto [left, right] = extent_in_row(flat, *v);
      for (auto u = std::ranges::lower_bound(u_, left); u != u_.end() && *u <= right; ++u) {
        double position = 0;
        bool is_inside = true;
        for (int i = 0; i < 3; ++i) {
          const Flat& a = flat[(i + 1) % 3];
          const Flat& b = flat[(i + 2) % 3];
          const Index part = area(a, b, {*u, *v});
          is_inside = is_inside && is_left(a, b, part) == (whole > 0);
          position +=
              static_cast<double>(part) / static_cast<double>(whole) * corners[i][lines_.axis];
        }
        if (!is_inside) continue;
        hits.push_back({static_cast<int>(u - u_.begin()),
                        static_cast<int>(v - v_.begin()),
                        {position, cosine},
                        whole > 0 ? 1 : -1});
      }
    }
  }

 private:
  /// 2^30 steps across the mesh keep every product of differences within 64 bits.
  Index snap(int axis, double position) const {
    const double size = mesh_.bounds.max[axis] - mesh_.bounds.min[axis];
    const double across = size > 0 ? (position - mesh_.bounds.min[axis]) / size : 0;
    return std::llround(std::clamp(across, -0.25, 1.25) * 0x1p30);
  }

  double normal_cosine(const std::array<Point, 3>& corners) const {
    Point normal{};
    for (int axis = 0; axis < 3; ++axis) {
      const int u = (axis + 1) % 3;
      const int v = (axis + 2) % 3;
      normal[axis] = (corners[1][u] - corners[0][u]) * (corners[2][v] - corners[0][v]) -
                     (corners[1][v] - corners[0][v]) * (corners[2][u] - corners[0][u]);
    }
    const double length = std::hypot(normal[0], normal[1], normal[2]);
    return length > 0 ? std::fabs(normal[lines_.axis]) / length : 0;
  }

  /// A little more than the stretch of u that the triangle covers at `v`.
  static std::pair<Index, Index> extent_in_row(const std::array<Flat, 3>& flat, Index v) {
    Index left = std::numeric_limits<Index>::max();
    Index right = std::numeric_limits<Index>::min();
    for (int i = 0; i < 3; ++i) {
      const Flat& a = flat[i];
      const Flat& b = flat[(i + 1) % 3];
      if (a[1] == b[1] || v < std::min(a[1], b[1]) || v > std::max(a[1], b[1])) continue;
      const Index u = a[0] + (b[0] - a[0]) * (v - a[1]) / (b[1] - a[1]);
      left = std::min(left, u - 1);
      right = std::max(right, u + 1);
    }
    return {left, right};
  }

  const Mesh& mesh_;
  const Lines& lines_;
  std::vector<Index> u_;
  std::vector<Index> v_;
};

}  // namespace

std::vector<Span> spans_in_mesh(const Mesh& mesh, const Lines& lines) {
  const Rasteriser rasteriser(mesh, lines);
  std::vector<Hit> hits;
  for (const auto& triangle : mesh.triangles) rasteriser.add(triangle, hits);
  std::ranges::sort(hits, {},
                    [](const Hit& hit) { return std::tuple(hit.v, hit.u, hit.crossing.position); });

  // Every line of a closed surface ends outside it, so the count needs no reset.
  std::vector<Span> spans;
  int winding = 0;
  for (const Hit& hit : hits) {
    if (winding == 0) spans.push_back({hit.u, hit.v, hit.crossing, {}});
    winding = mesh.is_oriented ? winding + hit.direction : 1 - winding;
    if (winding == 0) spans.back().leave = hit.crossing;
  }
  return spans;
}

}  // namespace fdsolve

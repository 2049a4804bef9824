#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "solver/model/shape.hpp"

namespace fdsolve {
namespace {

/// Finds the vertex within `reach` of a corner through a lattice of buckets, each much wider than
/// that, so that most corners need to look in one bucket only.
class Welder {
 public:
  Welder(Mesh& mesh, double reach) : mesh_(mesh), reach_(reach) {}

  int vertex_at(const Point& corner) {
    const Cell low = bucket(corner, -reach_);
    const Cell high = bucket(corner, reach_);
    for (int z = low[2]; z <= high[2]; ++z) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int x = low[0]; x <= high[0]; ++x) {
          if (const int found = find({x, y, z}, corner); found >= 0) return found;
        }
      }
    }
    const int added = static_cast<int>(mesh_.vertices.size());
    mesh_.vertices.push_back(corner);
    buckets_.emplace(key(bucket(corner, 0)), added);
    return added;
  }

 private:
  static Index key(const Cell& cell) {
    return (Index{cell[2]} << 40) + (Index{cell[1]} << 20) + cell[0];
  }

  Cell bucket(const Point& point, double shift) const {
    Cell cell{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] =
          static_cast<int>((point[axis] + shift - mesh_.bounds.min[axis]) / (32 * reach_) + 1.5);
    }
    return cell;
  }

  int find(const Cell& cell, const Point& corner) const {
    for (auto [entry, end] = buckets_.equal_range(key(cell)); entry != end; ++entry) {
      const Point& vertex = mesh_.vertices[entry->second];
      if (std::hypot(vertex[0] - corner[0], vertex[1] - corner[1], vertex[2] - corner[2]) <=
          reach_) {
        return entry->second;
      }
    }
    return -1;
  }

  Mesh& mesh_;
  double reach_;
  std::unordered_multimap<Index, int> buckets_;
};

/// An edge of a closed surface is used an even number of times, and equally often in each
/// direction if the surface is oriented.
void check_edges(Mesh& mesh, const Origin& origin) {
  std::vector<std::pair<std::pair<int, int>, int>> edges;
  for (const auto& triangle : mesh.triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const int from = triangle[corner];
      const int to = triangle[(corner + 1) % 3];
      edges.emplace_back(std::minmax(from, to), from < to ? 1 : -1);
    }
  }
  std::ranges::sort(edges);
  mesh.is_oriented = true;
  int balance = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    balance += edges[i].second;
    if (i + 1 < edges.size() && edges[i + 1].first == edges[i].first) continue;
    if (balance % 2 != 0) {
      const Point& at = mesh.vertices[edges[i].first.first];
      origin.refuse("the surface is not closed: it is open at ({:g}, {:g}, {:g}) m", at[0], at[1],
                    at[2]);
    }
    mesh.is_oriented = mesh.is_oriented && balance == 0;
    balance = 0;
  }
}

}  // namespace

Mesh Mesh::weld(const std::vector<Point>& corners, const Origin& origin) {
  Mesh mesh{};
  mesh.bounds = {{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};
  double size = 0;
  for (const Point& corner : corners) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!std::isfinite(corner[axis])) origin.refuse("a corner is not a finite number");
      mesh.bounds.min[axis] = std::min(mesh.bounds.min[axis], corner[axis]);
      mesh.bounds.max[axis] = std::max(mesh.bounds.max[axis], corner[axis]);
      size = std::max(size, mesh.bounds.max[axis] - mesh.bounds.min[axis]);
    }
  }
  if (size == 0) origin.refuse("the file has no triangles");
  Welder welder(mesh, 1e-6 * size);
  for (std::size_t first = 0; first + 2 < corners.size(); first += 3) {
    const std::array triangle{welder.vertex_at(corners[first]),
                              welder.vertex_at(corners[first + 1]),
                              welder.vertex_at(corners[first + 2])};
    if (triangle[0] != triangle[1] && triangle[1] != triangle[2] && triangle[2] != triangle[0]) {
      mesh.triangles.push_back(triangle);
    }
  }
  check_edges(mesh, origin);
  return mesh;
}

}  // namespace fdsolve

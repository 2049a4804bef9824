#pragma once

#include <atomic>

#include "kernels/linear/graphs.hpp"

// Finds the clusters of cells that conduct to each other, by union and find. A cell's parent is
// never above it, so a cluster's root is its lowest cell whatever the order of the threads.

namespace fdsolve {

struct Forest {
  int* parents;

  /// Shortens the path on the way. Any ancestor will do as a parent, so that race is harmless.
  FD_INLINE int root(int node) const {
    for (int above = parent(node); above != node;) {
      const int further = parent(above);
      if (further != above) static_cast<volatile int*>(parents)[node] = further;
      node = above;
      above = further;
    }
    return node;
  }

  FD_INLINE int parent(int node) const { return static_cast<volatile int*>(parents)[node]; }

  FD_INLINE void join(int first, int second) const {
    do {
      first = root(first);
      second = root(second);
    } while (first != second && !adopt(std::max(first, second), std::min(first, second)));
  }

 private:
  /// Fails if `node` is no longer a root.
  FD_INLINE bool adopt(int node, int above) const {
#ifdef __CUDA_ARCH__
    return atomicCAS(parents + node, node, above) == node;
#else
    return std::atomic_ref(parents[node]).compare_exchange_strong(node, above);
#endif
  }
};

struct GrowForest {
  enum class Stage : std::uint8_t { sow, join, flatten };

  GridGraph<float> graph;
  Forest forest;
  Stage stage;

  FD_INLINE void operator()(const Cell& cell) const {
    const int node = graph.node(cell);
    if (!graph.has(node)) return;
    int lowest = node;
    if (stage == Stage::flatten) {
      while (forest.parent(lowest) != lowest) lowest = forest.parent(lowest);
    } else {
      graph.edges(cell, [&](int other, float weight) {
        if (!(weight > 0) || other >= node) return;
        lowest = std::min(lowest, other);
        if (stage == Stage::join && forest.parent(node) != forest.parent(other))
          forest.join(node, other);
      });
    }
    if (stage != Stage::join) forest.parents[node] = lowest;
  }
};

/// Runs over pairs of a node and the ghost beside it. Gives the node's root if the two conduct to
/// each other, and else -1.
struct FindLinks {
  GridGraph<float> graph;
  const int* nodes;
  const int* ghosts;
  const int* roots;
  int* links;

  FD_INLINE void operator()(const Cell& place) const {
    const int node = nodes[place[0]];
    links[place[0]] = -1;
    if (!graph.has(node)) return;
    graph.edges(graph.place(node), [&](int other, float weight) {
      if (other == ghosts[place[0]] && weight > 0) links[place[0]] = roots[node];
    });
  }
};

/// Two marks for each cluster, kept at its root.
struct ClusterMarks {
  const int* roots;
  std::uint8_t* marks;
  Index size;

  FD_INLINE std::uint8_t* of(int which) const { return marks + which * size; }
  FD_INLINE bool has(Index node, int which) const { return of(which)[roots[node]] != 0; }
  FD_INLINE void set(Index node, int which) const { of(which)[roots[node]] = 1; }
};

}  // namespace fdsolve

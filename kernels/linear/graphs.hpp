#pragma once

#include "kernels/physics/body_view.hpp"

// A linear system of conduction is a graph. Row `i` of its matrix takes `x` to
//   leak(i) x[i] + sum over edges of weight (x[i] - x[j]).
// The diagonal is never stored, so single precision keeps a small leak beside large weights.
// Operations run over a graph's `box`, and are written for both kinds of graph. Nodes outside it
// are ghosts: copies of other ranks' nodes.

namespace fdsolve {

/// The finest level. Its nodes are the cells, numbered as they lie in memory, and its weights are
/// worked out from the cells' kinds whenever they are needed.
template <class Real>
struct GridGraph {
  struct Span {
    Real width;
    std::array<Real, 2> inverse_gap;
  };

  struct End {
    int node;
    int kind;
  };

  Layout layout;
  Box own;
  Box reach;    ///< No edge leaves it, except round a periodic axis.
  Cell origin;  ///< Of the grid of all ranks.
  CellMap cells;
  int kind_count;
  /// [kind][kind], if weights depend on nothing else.
  const std::array<Real, 3>* pair_weights;
  std::array<const Span*, 3> spans;           ///< From position -1 on.
  const std::array<Real, 3>* conductivities;  ///< By kind.
  const Real* contacts;                       ///< [kind][kind]; negative within one material.
  /// Each cell's conductivity over its kind's, or null. The axes are `factor_stride` apart.
  const double* factors;
  Index factor_stride;
  const double* leaks;

  FD_INLINE Box box() const { return own; }
  FD_INLINE int size() const { return static_cast<int>(layout.size()); }
  FD_INLINE int node(const Cell& cell) const { return static_cast<int>(layout.index(cell)); }
  FD_INLINE bool has(int node) const { return cells.is_solid(node); }
  FD_INLINE Real leak(int node) const { return static_cast<Real>(leaks[node]); }

  FD_INLINE Cell place(int node) const {
    const int row = node / layout.pitch;
    const int z = row / layout.cells[1];
    return {node - row * layout.pitch, row - z * layout.cells[1], z};
  }

  /// Calls `visit(other_node, weight)`. Some weights may be 0.
  template <class Visit>
  FD_INLINE void edges(const Cell& cell, const Visit& visit) const {
    const int self = node(cell);
    const int kind = cells.kind(self);
    if (pair_weights != nullptr) {
      neighbours(cell, [&](int side, int other) {
        visit(other, other == self ? 0 : pair_weight(side, kind, cells.kind(other)));
      });
      return;
    }
    const std::array<Span, 3> span = spans_of(cell);
    neighbours(cell, [&](int side, int other) {
      const Real found = weight(side, cell, span, {self, kind}, {other, cells.kind(other)});
      visit(other, other == self ? 0 : found);
    });
  }

  FD_INLINE Real pair_weight(int side, int kind, int other_kind) const {
    return look_up(pair_weights[kind * kind_count + other_kind][axis_of(side)]);
  }

  FD_INLINE std::array<Span, 3> spans_of(const Cell& cell) const {
    return {spans[0][cell[0]], spans[1][cell[1]], spans[2][cell[2]]};
  }

  /// Without `pair_weights`.
  FD_INLINE Real weight(int side, const Cell& cell, const std::array<Span, 3>& span, const End& own,
                        const End& other) const {
    const int axis = axis_of(side);
    const Real near = conductivity(axis, own.node, own.kind);
    const Real far = conductivity(axis, other.node, other.kind);
    const Real contact =
        other.kind == own.kind ? -1 : look_up(contacts[own.kind * kind_count + other.kind]);
    const Real per_area =
        contact < 0 ? mean_conductance(near, far, span[axis].inverse_gap[side % 2])
                    : series_conductance(near, span[axis].width, far,
                                         spans[axis][cell[axis] + (is_upper(side) ? 1 : -1)].width,
                                         contact);
    return span[(axis + 1) % 3].width * span[(axis + 2) % 3].width * per_area;
  }

  /// The weight between a cell's centre and its face.
  FD_INLINE Real half_weight(int axis, const Cell& cell) const {
    const auto width = [&](int along) { return spans[along % 3][cell[along % 3]].width; };
    return 2 * conductivity(axis, node(cell), cells.kind(node(cell))) * width(axis + 1) *
           width(axis + 2) / width(axis);
  }

  /// Calls `visit(side, other_node)`. At a face that is the node itself.
  template <class Visit>
  FD_INLINE void neighbours(const Cell& cell, const Visit& visit) const {
    const int self = node(cell);
    const Cell strides{1, layout.pitch, static_cast<int>(layout.plane())};
    FD_UNROLL
    for (int side = 0; side < side_count; ++side) {
      const int axis = axis_of(side);
      const int last = layout.cells[axis] - 1;
      const int wrap = layout.periodic[axis] ? -last * strides[axis] : 0;
      const int step = cell[axis] == (is_upper(side) ? reach.high[axis] - 1 : reach.low[axis])
                           ? wrap
                           : strides[axis];
      visit(side, is_upper(side) ? self + step : self - step);
    }
  }

 private:
  FD_INLINE Real conductivity(int axis, int node, int kind) const {
    const Real usual = look_up(conductivities[kind][axis]);
    return factors != nullptr ? usual * static_cast<Real>(factors[axis * factor_stride + node])
                              : usual;
  }
};

struct alignas(8) Edge {
  int other;
  float weight;
};

/// A coarse level: each node has a list of edges.
struct ListGraph {
  int count;
  int ghosts;
  const Index* first_edge;
  const Edge* all_edges;
  const float* leaks;

  FD_INLINE Box box() const { return Box::line(count); }
  FD_INLINE int size() const { return count + ghosts; }
  FD_INLINE static int node(const Cell& place) { return place[0]; }
  FD_INLINE static bool has(int /*node*/) { return true; }
  FD_INLINE float leak(int node) const { return leaks[node]; }
  FD_INLINE static Cell place(int node) { return {node, 0, 0}; }

  template <class Visit>
  FD_INLINE void edges(const Cell& place, const Visit& visit) const {
    const Edge* end = all_edges + first_edge[place[0] + 1];
    for (const Edge* next = all_edges + first_edge[place[0]]; next != end; ++next) {
      const Edge edge = *next;
      visit(edge.other, edge.weight);
    }
  }
};

/// Runs over a list of nodes, and copies their values into a row, or back from it.
template <class T>
struct PackNodes {
  const int* nodes;
  T* values;
  T* packed;
  bool unpacks;

  FD_INLINE void operator()(const Cell& place) const {
    T& value = values[nodes[place[0]]];
    (unpacks ? value : packed[place[0]]) = unpacks ? packed[place[0]] : value;
  }
};

/// A node's row of the matrix, times a vector. It starts as `{0, leak}`.
template <class Real>
struct Row {
  Real product;
  Real diagonal;

  FD_INLINE Row with_edge(Real weight, Real own, Real other) const {
    return {std::fma(weight, own - other, product), diagonal + weight};
  }

  FD_INLINE Row finished(Real leak, Real own) const {
    return {std::fma(leak, own, product), diagonal};
  }
};

template <class Real, class Graph>
FD_INLINE Row<Real> apply_row(const Graph& graph, const Cell& place, const float* x) {
  const int node = graph.node(place);
  const Real own = x[node];
  Row<Real> row{0, graph.leak(node)};
  graph.edges(place, [&](int other, Real weight) { row = row.with_edge(weight, own, x[other]); });
  return row.finished(graph.leak(node), own);
}

/// Makes an operation of one that only does something with each node's row: `take(node, row)`, and
/// perhaps a result. It has `matrix()` and `vector()`. The CPU works out many rows at once for it.
template <class Use>
struct WithRows : Use {
  template <class... Result>
  FD_INLINE void operator()(const Cell& place, Result&... result) const {
    const auto& matrix = Use::matrix();
    const int node = matrix.node(place);
    if (matrix.has(node))
      Use::take(node, apply_row<decltype(matrix.leak(0))>(matrix, place, Use::vector()), result...);
  }
};

template <class Graph>
FD_INLINE auto diagonal(const Graph& graph, const Cell& place) {
  auto sum = graph.leak(graph.node(place));
  graph.edges(place, [&](int /*other*/, auto weight) { sum += weight; });
  return sum;
}

}  // namespace fdsolve

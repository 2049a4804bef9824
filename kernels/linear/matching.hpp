#pragma once

#include <bit>

#include "kernels/core/executor.hpp"
#include "kernels/linear/graphs.hpp"

// Coarsening. Nodes start as groups of one, and each pass pairs groups along their strongest edges.
// A group is a linked list that starts at its lowest node, its leader. No graph is built between
// the passes: that would take more memory than the whole solve.

namespace fdsolve {

/// The partners that a group would take, best first; -1 for none.
struct alignas(16) Wishes {
  static constexpr int count = 4;
  std::array<int, count> leaders;
};

/// Arrays by node.
struct Groups {
  int* leader;  ///< -1 for a ghost, and for a node that is left out.
  int* next;
  unsigned* key;
  float* diagonal;  ///< The sum of the members'.
  Wishes* wishes;
  int* pick;
  bool* is_paired;  ///< In this pass, or no leader.
};

/// Calls `visit(other, weight)` once for each group that `edges` names, in order, with the sum of
/// the weights. `edges(add)` calls `add(other, weight)`, and is called again if there are many.
template <class Edges, class Visit>
FD_INLINE void merge_edges(const Edges& edges, const Visit& visit) {
  constexpr int room = 24;
  std::array<Edge, room> lowest;
  for (int done = -1, count = room; count == room; done = lowest[room - 1].other) {
    count = 0;
    edges([&](int other, float weight) {
      if (other <= done) return;
      int place = count;
      while (place > 0 && lowest[place - 1].other >= other) --place;
      if (place < count && lowest[place].other == other) {
        lowest[place].weight += weight;
      } else if (place < room) {
        count = std::min(count + 1, int{room});
        for (int i = count - 1; i > place; --i) lowest[i] = lowest[i - 1];
        lowest[place] = {other, weight};
      }
    });
    for (int i = 0; i < count; ++i) visit(lowest[i].other, lowest[i].weight);
    if (count < room) return;
  }
}

/// The low bits of a cell's place on a Morton curve.
FD_INLINE unsigned morton_key(const Cell& cell) {
  unsigned key = 0;
  FD_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    unsigned bits = cell[axis] & 0x3ff;
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    key |= ((bits | bits << 2) & 0x09249249) << axis;
  }
  return key;
}

template <class Graph>
struct StartGroups {
  /// Smoothing alone solves a node whose leak is this share of its diagonal.
  static constexpr float self_sufficient = 0.3F;

  Graph graph;
  Groups groups;
  const unsigned* keys;  ///< Null on the grid.

  FD_INLINE void operator()(const Cell& place) const {
    const int node = graph.node(place);
    const float sum = graph.has(node) ? diagonal(graph, place) : 0;
    groups.leader[node] = graph.leak(node) < self_sufficient * sum ? node : -1;
    groups.next[node] = -1;
    groups.key[node] = key(place);
    groups.diagonal[node] = sum;
  }

 private:
  FD_INLINE unsigned key(const Cell& place) const {
    if constexpr (std::is_same_v<Graph, ListGraph>) {
      return keys[place[0]];
    } else {
      const Cell& origin = graph.origin;
      return morton_key({place[0] - origin[0], place[1] - origin[1], place[2] - origin[2]});
    }
  }
};

/// Strengths count in octaves, and ties go to the nearest on the Morton curve. So an even material
/// falls into blocks, and both ends of an edge rank it alike.
template <class Graph>
struct RankPartners {
  Graph graph;
  Groups groups;
  float least_strength;

  FD_INLINE void operator()(const Cell& place) const {
    const int own = graph.node(place);
    groups.is_paired[own] = groups.leader[own] != own;
    if (groups.is_paired[own]) return;
    Wishes wishes{{-1, -1, -1, -1}};
    std::array<std::uint64_t, Wishes::count> ranks{};
    const auto consider = [&](int other, float weight) {
      const float strength = weight / groups.diagonal[own] + weight / groups.diagonal[other];
      if (!(strength >= least_strength)) return;
      const std::uint64_t octave = std::bit_cast<unsigned>(1.06F * strength) >> 23;
      std::uint64_t rank = (octave + 1) << 54 |
                           std::uint64_t{~(groups.key[own] ^ groups.key[other]) & 0x3fffffff}
                               << 24 |
                           (~(own ^ other) & 0xffffff);
      FD_UNROLL
      for (int i = 0; i < Wishes::count; ++i) {
        if (rank <= ranks[i]) continue;
        std::swap(rank, ranks[i]);
        std::swap(other, wishes.leaders[i]);
      }
    };
    merge_edges(
        [&](const auto& add) {
          for (int member = own; member >= 0; member = groups.next[member]) {
            graph.edges(member == own ? place : graph.place(member), [&](int other, float weight) {
              if (weight > 0 && groups.leader[other] != own) add(groups.leader[other], weight);
            });
          }
        },
        consider);
    groups.wishes[own] = wishes;
  }
};

/// This and the operations below run over a line of all nodes.
struct Propose {
  Groups groups;

  FD_INLINE void operator()(const Cell& place) const {
    const int own = place[0];
    if (groups.is_paired[own] || groups.leader[own] != own) return;
    const Wishes wishes = groups.wishes[own];
    int pick = -1;
    FD_UNROLL
    for (const int other : wishes.leaders) {
      if (pick < 0 && other >= 0 && !groups.is_paired[other]) pick = other;
    }
    groups.pick[own] = pick;
  }
};

/// Mutual picks pair. The lower leader does the work for both.
struct Pair {
  Groups groups;

  FD_INLINE void operator()(const Cell& place) const {
    const int own = place[0];
    if (groups.is_paired[own] || groups.leader[own] != own) return;
    const int other = groups.pick[own];
    if (other <= own || groups.pick[other] != own) return;
    groups.is_paired[own] = true;
    groups.is_paired[other] = true;
    groups.key[own] = std::min(groups.key[own], groups.key[other]);
    groups.diagonal[own] += groups.diagonal[other];
    int last = own;
    while (groups.next[last] >= 0) last = groups.next[last];
    groups.next[last] = other;
    for (int member = other; member >= 0; member = groups.next[member]) groups.leader[member] = own;
  }
};

/// Writes 1 for each leader, and its group's size, to be summed up into numbers and positions.
struct CountGroups {
  Groups groups;
  int* numbers;
  int* positions;

  FD_INLINE void operator()(const Cell& place) const {
    const int own = place[0];
    int size = 0;
    if (groups.leader[own] == own) {
      for (int member = own; member >= 0; member = groups.next[member]) ++size;
    }
    numbers[own] = size > 0 ? 1 : 0;
    positions[own] = size;
  }
};

/// How a level's nodes make up those of the next.
struct Aggregates {
  int* of_node;  ///< -1 for a node that is left out.
  int first;     ///< Of those that this rank's nodes make up.
  int* first_member;
  int* members;

  template <class Visit>
  FD_INLINE void for_members(int aggregate, const Visit& visit) const {
    const int end = first_member[aggregate - first + 1];
    for (int i = first_member[aggregate - first]; i < end; ++i) visit(members[i]);
  }
};

/// `aggregates.of_node` may be the groups' `leader`.
struct ListGroups {
  Groups groups;
  const int* numbers;
  const int* positions;
  Aggregates aggregates;
  unsigned* coarse_keys;

  FD_INLINE void operator()(const Cell& place) const {
    const int own = place[0];
    const int number = numbers[own];
    if (numbers[own + 1] == number) return;
    int position = positions[own];
    for (int member = own; member >= 0; member = groups.next[member]) {
      aggregates.members[position++] = member;
      aggregates.of_node[member] = aggregates.first + number;
    }
    aggregates.first_member[number + 1] = position;
    coarse_keys[aggregates.first + number] = groups.key[own];
  }
};

/// Runs over aggregates. Without `edges` it only counts each one's, into `first_edge`.
template <class Graph>
struct ContractEdges {
  Graph graph;
  Aggregates aggregates;
  Index* first_edge;
  Edge* edges;
  float* lost;  ///< The weights to nodes that are left out.

  FD_INLINE void operator()(const Cell& place) const {
    const int own = place[0];
    const Index room = edges != nullptr ? first_edge[own + 1] - first_edge[own] : 0;
    Index count = 0;
    float to_left_out = 0;
    merge_edges(
        [&](const auto& add) {
          to_left_out = 0;
          aggregates.for_members(own, [&](int member) {
            graph.edges(graph.place(member), [&](int node, float weight) {
              const int other = aggregates.of_node[node];
              if (other < 0) to_left_out += weight;
              if (other >= 0 && other != own && weight > 0) add(other, weight);
            });
          });
        },
        [&](int other, float weight) {
          if (count < room) edges[first_edge[own] + count] = {other, weight};
          ++count;
        });
    lost[own] = to_left_out;
    if (edges == nullptr) first_edge[own] = count;
    // A conductivity that changes may have fallen to 0 since the edges were counted.
    for (; count < room; ++count) edges[first_edge[own] + count] = {own, 0};
  }
};

}  // namespace fdsolve

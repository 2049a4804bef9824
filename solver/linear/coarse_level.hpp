#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/linear/matching.hpp"

namespace fdsolve {

/// A graph whose nodes are aggregates of up to sixteen of a finer graph's.
class CoarseLevel {
 public:
  /// `keys` are those of the finer level, or null for the grid. A `forced` coarsening also pairs
  /// along weak edges.
  template <class Graph>
  CoarseLevel(Device device, const Graph& finer, const unsigned* keys, bool forced);

  int count() const { return count_; }
  ListGraph graph() const { return {count_, first_edge_.data(), edges_.data(), leaks_.data()}; }
  Aggregates aggregates() const { return {of_node_.data(), first_member_.data(), members_.data()}; }

  /// For the next coarsening, which is their only use.
  Buffer<unsigned> take_keys() { return std::move(keys_); }

  /// Frees what only `gather_weights` needs.
  void fix_weights() { of_node_ = {}; }

  template <class Graph>
  void gather_weights(const Graph& finer) const;
  template <class Graph>
  void gather_leaks(const Graph& finer) const;

  /// The inverse of the matrix, worked out on the host.
  std::vector<double> invert() const;

 private:
  template <class Graph>
  void find_aggregates(const Graph& finer, const unsigned* keys, bool forced);

  Device device_;
  int count_ = 0;
  Buffer<int> of_node_;
  Buffer<int> first_member_;
  Buffer<int> members_;
  Buffer<unsigned> keys_;
  Buffer<Index> first_edge_;
  Buffer<Edge> edges_;
  Buffer<float> lost_;
  Buffer<float> leaks_;
};

}  // namespace fdsolve

#pragma once

#include "kernels/linear/matching.hpp"
#include "solver/linear/border.hpp"
#include "solver/linear/dense_inverse.hpp"

namespace fdsolve {

/// A graph whose nodes are aggregates of a finer graph's, about eight to one.
///
/// No aggregate spans ranks. Each rank keeps its own, and ghosts of those beside them, until a
/// level is small enough to be gathered: from there on every rank has the whole graph.
class CoarseLevel {
 public:
  /// What is known of the finer graph.
  struct Finer {
    const Border& border;
    const unsigned* keys;  ///< Null for the grid.
    Index total;           ///< Its nodes on all ranks.
    bool saves_memory;     ///< It is to shrink further, at the price of more iterations.
  };

  /// Gathers a level of up to `most_gathered` nodes.
  template <class Graph>
  CoarseLevel(Device device, const Graph& graph, const Finer& finer, Index most_gathered);

  Index total() const { return total_; }
  bool is_gathered_here() const { return is_gathered_here_; }
  const Border& border() const { return border_; }
  ListGraph graph() const;
  Aggregates aggregates() const {
    return {of_node_.data(), first_, first_member_.data(), members_.data()};
  }

  /// The nodes that this rank's finer ones make up.
  Box made_here() const { return Box::line(count_).shifted(0, first_); }

  /// Completes a vector that was set over `made_here`, if the level is gathered.
  template <class T>
  void complete(T* values) const {
    complete(values, first_, count_);
  }

  /// For the next coarsening, which is their only use.
  Buffer<unsigned> take_keys() { return std::move(keys_); }

  /// Frees what only `gather_weights` needs.
  void fix_weights() { of_node_ = {}; }

  template <class Graph>
  void gather_weights(const Graph& finer) const;
  template <class Graph>
  void gather_leaks(const Graph& finer) const;

  /// The inverse of the matrix, worked out on the host.
  std::vector<double> invert() const {
    return dense_inverse(first_edge_.download(), edges_.download(), leaks_.download());
  }

 private:
  template <class Graph>
  void find_aggregates(const Graph& graph, const Finer& finer, Index most_gathered, bool forced);
  void find_ghosts(const Border& finer);
  int nodes() const { return is_gathered_here_ ? static_cast<int>(total_) : count_; }

  template <class T>
  void complete(T* values, Index first, Index count) const {
    if (!is_gathered_here_) return;
    std::vector<T> own(count);
    if (count > 0) copy_bytes(device_, own.data(), values + first, count * sizeof(T));
    const std::vector<T> all = ranks::joined(own);
    if (!all.empty()) copy_bytes(device_, values, all.data(), all.size() * sizeof(T));
  }

  Device device_;
  int count_ = 0;
  int first_ = 0;
  int ghosts_ = 0;
  Index total_ = 0;
  bool is_gathered_here_ = false;
  Border border_;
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

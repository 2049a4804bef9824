#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/linear/graphs.hpp"
#include "solver/parallel/domain.hpp"

namespace fdsolve {

/// Where a graph that the ranks share is cut: the nodes that each neighbour keeps copies of, and
/// the ghosts that are copies of its nodes, in the order in which it sends them.
class Border {
 public:
  using Nodes = BySide<std::vector<int>>;

  /// Of a graph that is whole on this rank.
  Border() = default;
  Border(Device device, const Neighbours& neighbours, const Nodes& sent, const Nodes& ghosts);

  /// Of the grid. Each ghost is beside the node at its own place in the list.
  static Border of_grid(Device device, const Domain& domain);

  bool exists() const { return neighbours_.exist(); }
  const Neighbours& neighbours() const { return neighbours_; }
  const Buffer<int>& sent(int side) const { return sent_[side]; }
  const Buffer<int>& ghosts(int side) const { return ghosts_[side]; }

  /// Brings the ghosts of a vector up to date.
  void exchange(float* values) const;

  /// The sum of one count from each rank that has a share of the graph.
  Index total(Index own) const { return exists() ? ranks::sum(own) : own; }

 private:
  Device device_ = Device::cpu;
  Neighbours neighbours_;
  BySide<Buffer<int>> sent_;
  BySide<Buffer<int>> ghosts_;
  BySide<Buffer<float>> going_;
  BySide<Buffer<float>> coming_;
};

template <class T>
void pack(const Buffer<int>& nodes, T* values, const Buffer<T>& packed, bool unpacks) {
  for_each(nodes.device(), Box::line(static_cast<int>(nodes.size())),
           PackNodes<T>{nodes.data(), values, packed.data(), unpacks});
}

/// The values of some nodes, on the host.
template <class T>
std::vector<T> values_at(const Buffer<int>& nodes, T* values) {
  const Buffer<T> packed(nodes.device(), nodes.size());
  pack(nodes, values, packed, false);
  return packed.download();
}

template <class T>
void set_values_at(const Buffer<int>& nodes, T* values, const std::vector<T>& to) {
  pack(nodes, values, Buffer<T>(nodes.device(), to), true);
}

/// Sorted, and without those that are negative.
std::vector<int> distinct_nodes(std::vector<int> nodes);

}  // namespace fdsolve

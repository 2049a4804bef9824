#pragma once

#include "kernels/linear/clusters.hpp"
#include "solver/linear/border.hpp"

namespace fdsolve {

/// The sets of cells that conduct to each other, with marks that start unset. A cluster that spans
/// ranks has a piece, with a root of its own, on each of them.
class Clusters {
 public:
  Clusters(Device device, const Domain& domain, const Border& border, GridGraph<float> graph);

  ClusterMarks marks() const { return {roots_.data(), marks_.data(), graph_.size()}; }

  /// Gives each piece the marks of all pieces of its cluster.
  void share_marks() const;

  /// In clusters without the first mark, gives each piece's root the value of the cluster's first
  /// cell.
  void share_first_values(double* values) const;

 private:
  /// Until all pieces of a cluster have the highest of their values.
  template <class T>
  void spread_highest(std::vector<T>& by_piece) const;

  const Domain& domain_;
  GridGraph<float> graph_;
  Buffer<int> roots_;
  Buffer<std::uint8_t> marks_;
  std::vector<int> pieces_;  ///< The roots of those that go on beyond the border.
  Border::Nodes links_;      ///< Into `pieces_`, for each face that conducts across it.
};

}  // namespace fdsolve

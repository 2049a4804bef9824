#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/core/executor.hpp"
#include "kernels/linear/clusters.hpp"

namespace fdsolve {

/// The sets of cells that conduct to each other, with marks that start unset.
class Clusters {
 public:
  Clusters(Device device, GridGraph<float> graph)
      : roots_(device, graph.size()), marks_(device, 2 * roots_.size()) {
    graph.factors = nullptr;
    using Stage = GrowForest::Stage;
    for (const Stage stage : {Stage::sow, Stage::join, Stage::flatten})
      for_each(device, graph.box(), GrowForest{graph, {roots_.data()}, stage});
  }

  ClusterMarks marks() const { return {roots_.data(), marks_.data()}; }

 private:
  Buffer<int> roots_;
  Buffer<bool> marks_;
};

}  // namespace fdsolve

#pragma once

#include "solver/parallel/ranks.hpp"

namespace fdsolve {

/// How the ranks share a grid: as slabs of whole rows, stacked along z, or along y if the grid is
/// flat. Ranks beyond the number of layers get nothing.
class Split {
 public:
  explicit Split(const Cell& cells)
      : cells_(cells),
        axis_(cells[1] > (ranks::count() > cells[2] ? 1 : 2) * cells[2] && ranks::count() > 1 ? 1
                                                                                              : 2),
        slabs_(std::min(ranks::count(), cells[axis_])) {}

  int axis() const { return axis_; }
  int slabs() const { return slabs_; }
  int thinnest() const { return cells_[axis_] / slabs_; }

  Box slab(int rank = ranks::own()) const {
    const auto start = [&](Index slab) {
      return static_cast<int>(cells_[axis_] * std::min<Index>(slab, slabs_) / slabs_);
    };
    return Box{{}, cells_}.between(axis_, start(rank), start(rank + 1));
  }

 private:
  Cell cells_;
  int axis_;
  int slabs_;
};

}  // namespace fdsolve

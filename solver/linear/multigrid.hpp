#pragma once

#include "kernels/linear/cycle.hpp"
#include "solver/linear/coarse_level.hpp"

namespace fdsolve {

/// The preconditioner: a K-cycle over levels of aggregates, in single precision.
///
/// The aggregates follow from the kinds' own conductivities and from the leaks as they are when it
/// is made. They then serve every step and every nonlinear iteration.
class Multigrid {
 public:
  Multigrid(Device device, const GridGraph<float>& grid, const Border& border,
            bool saves_memory = false);

  Device device() const { return device_; }
  const Border& border() const { return border_; }

  /// Takes in the grid's present leaks, and its weights if those change.
  void refresh();

  /// How many coarse levels a cycle visits. Where leaks dominate, it need go no further.
  int depth() const { return depth_; }

  RightSide<double> right_side(double* values) const {
    return {values, fine_.swept.data(), nullptr};
  }

  /// Leaves an approximate solution in `result`. `right` must have been set through `right_side`.
  void cycle(const RightSide<double>& right) const;
  const float* result() const { return fine_.last.data(); }

 private:
  struct Vectors {
    Buffer<float> swept;
    Buffer<float> last;
    // On coarse levels only.
    Buffer<float> inverse_diagonal;
    Buffer<float> right;
    Buffer<float> first;
    Buffer<float> image;
    Buffer<Dots> dots;

    RightSide<float> right_side() const {
      return {right.data(), swept.data(), inverse_diagonal.data()};
    }
  };

  template <class Graph>
  bool add_level(const Graph& finer, bool saves_memory);
  template <class Graph>
  bool refresh_from(const Graph& graph, const Vectors& vectors);
  template <class Graph, class Real>
  void cycle(const Graph& graph, const RightSide<Real>& right, int next_level, float* result) const;
  CoarseSolution solve(int level) const;
  bool is_doubled(int level) const;
  bool is_direct(int level) const;

  /// Of the graph that a level's aggregates are made from.
  const Border& border_above(int level) const {
    return level == 0 ? border_ : levels_[level - 1].border();
  }
  Index total_above(int level) const { return level == 0 ? total_ : levels_[level - 1].total(); }

  Device device_;
  GridGraph<float> grid_;
  const Border& border_;
  Index total_;  ///< The grid's nodes on all ranks.
  std::vector<CoarseLevel> levels_;
  Vectors fine_;
  std::vector<Vectors> coarse_;
  Buffer<double> inverse_;
  int depth_ = 0;
};

}  // namespace fdsolve

#pragma once

#include <map>

#include "kernels/core/replay.hpp"
#include "solver/linear/multigrid.hpp"

namespace fdsolve {

/// Flexible conjugate gradients in double precision, preconditioned by multigrid.
class LinearSolver {
 public:
  /// Says whether to stop, from the residual's 2-norm and the largest change of the last iteration.
  using Test = std::function<bool(double residual, double change)>;

  /// `multigrid` is of the same system. `solve` adds to `solution`, and uses `residual` up.
  LinearSolver(const GridGraph<double>& exact, Multigrid multigrid, double* residual,
               double* solution);
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;

  /// Must follow each change of the leaks or weights.
  void refresh() { multigrid_.refresh(); }

  /// `norm` is the residual's. Returns false if the iterations ran out or broke down.
  bool solve(double norm, const Test& is_done);

  Index iterations() const { return iterations_; }

 private:
  void iterate() const;

  Device device_;
  GridGraph<double> graph_;
  const Border& border_;
  Multigrid multigrid_;
  Buffer<float> direction_;
  Buffer<float> image_;
  Buffer<Krylov::Scalars> scalars_;
  Krylov vectors_;
  std::map<int, Replay> iteration_;  ///< By the cycle's depth.
  Index iterations_ = 0;
};

}  // namespace fdsolve

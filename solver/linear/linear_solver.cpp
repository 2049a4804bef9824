#include "solver/linear/linear_solver.hpp"

namespace fdsolve {
namespace {
constexpr int most_iterations = 300;
}

LinearSolver::LinearSolver(const GridGraph<double>& exact, Multigrid multigrid, double* residual,
                           double* solution)
    : device_(multigrid.device()),
      graph_(exact),
      border_(multigrid.border()),
      multigrid_(std::move(multigrid)),
      direction_(device_, exact.size()),
      image_(device_, exact.size()),
      scalars_(device_, 1),
      vectors_{exact,
               multigrid_.right_side(residual),
               multigrid_.result(),
               direction_.data(),
               image_.data(),
               solution,
               scalars_.data()} {}

void LinearSolver::iterate() const {
  Krylov::Scalars* scalars = scalars_.data();
  multigrid_.cycle(vectors_.residual);
  reduce_all_into(device_, graph_.box(), MeasureOverlap{vectors_}, &scalars->overlap);
  for_each(device_, graph_.box(), Turn{vectors_});
  border_.exchange(direction_.data());
  reduce_all_into(device_, graph_.box(),
                  WithRows<Judge<GridGraph<double>, double>>{
                      {graph_, direction_.data(), vectors_.residual.values, nullptr}},
                  &scalars->dots);
  reduce_all_into(device_, graph_.box(), WithRows<Descend>{{vectors_}}, &scalars->progress);
}

bool LinearSolver::solve(double norm, const Test& is_done) {
  scalars_.upload(std::array{Krylov::Scalars{.scale = norm}});
  for_each(device_, graph_.box(), BeginIterations{vectors_});
  const bool can_record = device_ == Device::cuda && !border_.exists();
  Replay& iteration =
      iteration_.try_emplace(multigrid_.depth(), can_record, [this] { iterate(); }).first->second;
  for (int count = 0; count < most_iterations; ++count) {
    iteration();
    ++iterations_;
    const Krylov::Progress progress = scalars_.download().front().progress;
    const double residual = norm * std::sqrt(progress.squared_residual);
    if (!std::isfinite(residual)) return false;
    if (is_done(residual, progress.largest_change) || residual == 0) return true;
  }
  return false;
}

}  // namespace fdsolve

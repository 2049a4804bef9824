#include "solver/linear/multigrid.hpp"

namespace fdsolve {
namespace {

constexpr int direct_limit = 128;

/// With this share of every diagonal in the leak, smoothing alone solves a level well enough.
constexpr float dominant_leak = 0.15F;

}  // namespace

Multigrid::Multigrid(Device device, const GridGraph<float>& grid) : device_(device), grid_(grid) {
  GridGraph<float> usual = grid;
  usual.factors = nullptr;
  bool goes_on = add_level(usual, grid.size());
  while (goes_on) goes_on = add_level(levels_.back().graph(), levels_.back().count());

  const auto floats = [&](int count) { return Buffer<float>(device, count); };
  fine_ = {floats(grid.size()), floats(grid.size())};
  for (const CoarseLevel& level : levels_) {
    const int count = level.count();
    coarse_.push_back({floats(count), floats(count), floats(count), floats(count), floats(count),
                       floats(count), Buffer<Dots>(device, 2)});
  }
  inverse_ = Buffer<double>(device, std::size_t{direct_limit} * direct_limit);
}

template <class Graph>
bool Multigrid::add_level(const Graph& finer, Index nodes) {
  const Buffer<unsigned> keys = levels_.empty() ? Buffer<unsigned>() : levels_.back().take_keys();
  CoarseLevel level(device_, finer, keys.data(), false);
  if (level.count() > nodes * 2 / 3) level = CoarseLevel(device_, finer, keys.data(), true);
  if (level.count() == 0 || level.count() > nodes - 1 - nodes / 50) return false;
  if (grid_.factors == nullptr) level.fix_weights();
  levels_.push_back(std::move(level));
  return levels_.back().count() > direct_limit;
}

bool Multigrid::is_direct(int level) const { return levels_[level].count() <= direct_limit; }

void Multigrid::refresh() {
  depth_ = 0;
  bool goes_on = refresh_from(grid_, fine_);
  while (goes_on) goes_on = refresh_from(levels_[depth_ - 1].graph(), coarse_[depth_ - 1]);
}

/// Makes ready a level's smoothing, and the next level's graph if that is needed.
template <class Graph>
bool Multigrid::refresh_from(const Graph& graph, const Vectors& vectors) {
  const auto diagonals =
      reduce(device_, graph.box(), InvertDiagonal<Graph>{graph, vectors.inverse_diagonal.data()});
  if (diagonals.least_leak >= dominant_leak || depth_ == std::ssize(levels_)) return false;
  const CoarseLevel& next = levels_[depth_];
  if (grid_.factors != nullptr) next.gather_weights(graph);
  next.gather_leaks(graph);
  if (!is_direct(depth_++)) return true;
  inverse_.upload(next.invert());
  return false;
}

void Multigrid::cycle(const RightSide<double>& right) const {
  cycle(grid_, right, 0, fine_.last.data());
}

template <class Graph, class Real>
void Multigrid::cycle(const Graph& graph, const RightSide<Real>& right, int next_level,
                      float* result) const {
  const auto sweep = [&](float weight, const float* from, float* to) {
    for_each(device_, graph.box(), Sweep<Graph, Real>{graph, right, weight, from, to});
  };
  float* spare = right.swept;
  sweep(bold_sweep, spare, result);
  if (next_level < depth_) {
    const CoarseLevel& next = levels_[next_level];
    sweep(0, result, spare);
    for_each(device_, next.graph().box(),
             Restrict{next.aggregates(), spare, coarse_[next_level].right_side()});
    for_each(device_, next.graph().box(), Prolong{next.aggregates(), solve(next_level), result});
  }
  sweep(bold_sweep, result, spare);
  sweep(gentle_sweep, spare, result);
}

// Two steps of conjugate gradients on a level keep the iterations from growing with the depth. But
// they double the visits to all coarser levels, which are mostly waiting. So the last few take one
// cycle, and so do all of a small cycle that leaks cut short, and any level that is not much
// smaller than the one above.
bool Multigrid::is_doubled(int level) const {
  if (!is_direct(depth_ - 1) && depth_ <= 5 && levels_.front().count() < 500'000) return false;
  const double above = level == 0 ? grid_.size() : levels_[level - 1].count();
  return level < std::min(depth_ - 1, std::max(3, depth_ - 3)) &&
         2.5 * levels_[level].count() < above;
}

CoarseSolution Multigrid::solve(int level) const {
  const ListGraph graph = levels_[level].graph();
  const Vectors& own = coarse_[level];
  const RightSide<float> right = own.right_side();
  if (is_direct(level)) {
    for_each(device_, graph.box(),
             SolveDirectly{graph.count, inverse_.data(), right.values, own.last.data()});
    return {own.last.data(), nullptr, nullptr};
  }
  const bool doubles = is_doubled(level);
  const auto judge = [&](const Buffer<float>& direction, int turn) {
    reduce_into(device_, graph.box(),
                Judge<ListGraph, float>{graph, direction.data(), right.values, own.image.data()},
                own.dots.data() + turn);
  };
  if (doubles) {
    cycle(graph, right, level + 1, own.first.data());
    judge(own.first, 0);
    for_each(device_, graph.box(), Deflate{right, own.image.data(), own.dots.data()});
  }
  cycle(graph, right, level + 1, own.last.data());
  if (doubles) judge(own.last, 1);
  return {own.last.data(), own.first.data(), doubles ? own.dots.data() : nullptr};
}

}  // namespace fdsolve

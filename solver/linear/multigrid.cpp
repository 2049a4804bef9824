#include "solver/linear/multigrid.hpp"

namespace fdsolve {
namespace {

constexpr int direct_limit = 128;
/// Every rank solves a level of this size sooner than it could trade ghosts for it.
constexpr Index always_gathered = 4096;

/// With this share of every diagonal in the leak, smoothing alone solves a level well enough.
constexpr float dominant_leak = 0.15F;

}  // namespace

Multigrid::Multigrid(Device device, const GridGraph<float>& grid, const Border& border,
                     bool saves_memory)
    : device_(device),
      grid_(grid),
      border_(border),
      total_(border.total(grid.own.between(0, 0, grid.layout.pitch).count())) {
  GridGraph<float> usual = grid;
  usual.factors = nullptr;
  bool goes_on = add_level(usual, saves_memory);
  while (goes_on) goes_on = add_level(levels_.back().graph(), false);

  const auto floats = [&](int count) { return Buffer<float>(device, count); };
  fine_ = {floats(grid.size()), floats(grid.size())};
  for (const CoarseLevel& level : levels_) {
    const int count = level.graph().size();
    coarse_.push_back({floats(count), floats(count), floats(count), floats(count), floats(count),
                       floats(count), Buffer<Dots>(device, 2)});
  }
  inverse_ = Buffer<double>(device, std::size_t{direct_limit} * direct_limit);
}

template <class Graph>
bool Multigrid::add_level(const Graph& finer, bool saves_memory) {
  const Buffer<unsigned> keys = levels_.empty() ? Buffer<unsigned>() : levels_.back().take_keys();
  const int number = static_cast<int>(levels_.size());
  const Index nodes = total_above(number);
  const Index most_gathered = std::max(always_gathered, total_ / ranks::count() / 16);
  CoarseLevel level(device_, finer, {border_above(number), keys.data(), nodes, saves_memory},
                    most_gathered);
  if (level.total() == 0 || (level.total() > nodes - 1 - nodes / 50 && !level.is_gathered_here()))
    return false;
  if (grid_.factors == nullptr) level.fix_weights();
  levels_.push_back(std::move(level));
  return levels_.back().total() > direct_limit;
}

bool Multigrid::is_direct(int level) const { return levels_[level].total() <= direct_limit; }

void Multigrid::refresh() {
  depth_ = 0;
  bool goes_on = refresh_from(grid_, fine_);
  while (goes_on) goes_on = refresh_from(levels_[depth_ - 1].graph(), coarse_[depth_ - 1]);
}

/// Makes ready a level's smoothing, and the next level's graph if that is needed.
template <class Graph>
bool Multigrid::refresh_from(const Graph& graph, const Vectors& vectors) {
  auto diagonals =
      reduce(device_, graph.box(), InvertDiagonal<Graph>{graph, vectors.inverse_diagonal.data()});
  if (border_above(depth_).exists()) diagonals = ranks::merged(diagonals);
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
  const auto sweep = [&](float weight, float* from, float* to) {
    border_above(next_level).exchange(from);
    for_each(device_, graph.box(), WithRows<Sweep<Graph, Real>>{{graph, right, weight, from, to}});
  };
  float* spare = right.swept;
  sweep(bold_sweep, spare, result);
  if (next_level < depth_) {
    const CoarseLevel& next = levels_[next_level];
    sweep(0, result, spare);
    const RightSide<float> coarse = coarse_[next_level].right_side();
    for_each(device_, next.made_here(), Restrict{next.aggregates(), spare, coarse});
    next.complete(coarse.values);
    next.complete(coarse.swept);
    for_each(device_, next.made_here(), Prolong{next.aggregates(), solve(next_level), result});
  }
  sweep(bold_sweep, result, spare);
  sweep(gentle_sweep, spare, result);
}

// Two steps of conjugate gradients on a level keep the iterations from growing with the depth. But
// they double the visits to all coarser levels, which are mostly waiting. So the last few take one
// cycle, and so do all of a small cycle that leaks cut short, and any level that is not much
// smaller than the one above.
bool Multigrid::is_doubled(int level) const {
  if (!is_direct(depth_ - 1) && depth_ <= 5 && levels_.front().total() < 500'000) return false;

  return level < std::min(depth_ - 1, std::max(3, depth_ - 3)) &&
         5 * levels_[level].total() < 2 * total_above(level);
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
    const Border& border = levels_[level].border();
    border.exchange(direction.data());
    const WithRows<Judge<ListGraph, float>> products{
        {graph, direction.data(), right.values, own.image.data()}};
    border.exists() ? reduce_all_into(device_, graph.box(), products, own.dots.data() + turn)
                    : reduce_into(device_, graph.box(), products, own.dots.data() + turn);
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

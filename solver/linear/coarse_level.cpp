#include "solver/linear/coarse_level.hpp"

#include <numeric>

#include "kernels/core/scan.hpp"
#include "kernels/linear/cycle.hpp"

namespace fdsolve {
namespace {

/// For each pass. Pairing along weaker edges makes aggregates that no smoothing makes up for.
constexpr std::array least_strengths{1 / 10.0F, 1 / 10.0F, 1 / 3.5F};
/// A level with more than this share of the nodes above it takes more memory and work than a
/// fourth pass costs in iterations.
constexpr double crowded = 0.255;
constexpr double crowded_for_memory = 0.14;
constexpr std::array crowded_strengths{1 / 7.0F, 1 / 14.0F};

bool has_stalled(Index nodes, Index finer_nodes) { return nodes > finer_nodes * 2 / 3; }

}  // namespace

template <class Graph>
CoarseLevel::CoarseLevel(Device device, const Graph& graph, const Finer& finer, Index most_gathered)
    : device_(device) {
  find_aggregates(graph, finer, most_gathered, false);
  if (has_stalled(total_, finer.total) && !is_gathered_here_)
    find_aggregates(graph, finer, most_gathered, true);
  find_ghosts(finer.border);
  complete(keys_.data());
  first_edge_ = {device, nodes() + std::size_t{1}};
  lost_ = Buffer<float>(device, nodes());
  leaks_ = Buffer<float>(device, nodes());
  gather_weights(graph);  // Only counts, as there is no room for edges yet.
  edges_ = Buffer<Edge>(device, sum_up(device, first_edge_.data(), nodes()) + 1);
  gather_weights(graph);
  gather_leaks(graph);
}

ListGraph CoarseLevel::graph() const {
  return {nodes(), ghosts_, first_edge_.data(), edges_.data(), leaks_.data()};
}

/// If it is `forced`, it also pairs along weak edges.
template <class Graph>
void CoarseLevel::find_aggregates(const Graph& graph, const Finer& finer, Index most_gathered,
                                  bool forced) {
  const std::size_t size = graph.size();
  const Box all = Box::line(graph.size());
  members_ = {};
  of_node_ = {};
  of_node_ = {device_, size + 1};
  set_bytes(device_, of_node_.data(), -1, size * sizeof(int));
  const Buffer<int> next(device_, size);
  const Buffer<unsigned> group_keys(device_, size);
  // Once the groups stand, these two serve to number them.
  const Buffer<int> pick(device_, size + 1);
  const Buffer<Wishes> wishes(device_, size + 1);
  const Buffer<float> diagonals(device_, size);
  const Buffer<bool> is_paired(device_, size);
  const Groups groups{of_node_.data(), next.data(), group_keys.data(), diagonals.data(),
                      wishes.data(),   pick.data(), is_paired.data()};
  for_each(device_, graph.box(), StartGroups<Graph>{graph, groups, finer.keys});
  const auto pair_up = [&](float least) {
    for_each(device_, graph.box(), RankPartners<Graph>{graph, groups, forced ? 0 : least});
    for (int round = 0; round < Wishes::count; ++round) {
      for_each(device_, all, Propose{groups});
      for_each(device_, all, Pair{groups});
    }
  };
  int* numbers = pick.data();
  int* positions = reinterpret_cast<int*>(wishes.data());
  const auto number_groups = [&] {
    for_each(device_, all, CountGroups{groups, numbers, positions});
    count_ = sum_up(device_, numbers, graph.size());
    total_ = finer.border.total(count_);
  };
  for (const float least : least_strengths) pair_up(least);
  number_groups();
  const double most =
      (finer.saves_memory ? crowded_for_memory : crowded) * static_cast<double>(finer.total);
  for (const float least : std::span(crowded_strengths).first(finer.saves_memory ? 2 : 1)) {
    if (static_cast<double>(total_) <= most) break;
    pair_up(least);
    number_groups();
  }

  // Where the strong edges that are left cross the borders, only gathering helps.
  is_gathered_here_ =
      finer.border.exists() && total_ <= (has_stalled(total_, finer.total) ? 8 : 1) * most_gathered;
  if (is_gathered_here_) {
    const std::vector<int> counts = ranks::joined(std::vector{count_});
    first_ = std::accumulate(counts.begin(), counts.begin() + ranks::own(), 0);
  }
  members_ = Buffer<int>(device_, sum_up(device_, positions, graph.size()));
  first_member_ = Buffer<int>(device_, count_ + 1);
  keys_ = Buffer<unsigned>(device_, nodes());
  for_each(device_, all, ListGroups{groups, numbers, positions, aggregates(), keys_.data()});
}

/// Tells the finer graph's ghosts their aggregates, which become this one's ghosts. Both sides of a
/// border list those in the order of their numbers.
void CoarseLevel::find_ghosts(const Border& finer) {
  if (!finer.exists()) return;
  Border::Nodes sent{values_at(finer.sent(0), of_node_.data()),
                     values_at(finer.sent(1), of_node_.data())};
  Border::Nodes theirs = finer.neighbours().trade(sent);
  Border::Nodes ghosts;
  for (int side = 0; side < 2; ++side) {
    if (!is_gathered_here_) {
      sent[side] = distinct_nodes(sent[side]);
      const std::vector<int> numbers = distinct_nodes(theirs[side]);
      ghosts[side].resize(numbers.size());
      std::iota(ghosts[side].begin(), ghosts[side].end(), count_ + ghosts_);
      ghosts_ += static_cast<int>(numbers.size());
      for (int& number : theirs[side]) {
        if (number >= 0)
          number = ghosts[side][std::ranges::lower_bound(numbers, number) - numbers.begin()];
      }
    }
    set_values_at(finer.ghosts(side), of_node_.data(), theirs[side]);
  }
  if (!is_gathered_here_) border_ = {device_, finer.neighbours(), sent, ghosts};
}

template <class Graph>
void CoarseLevel::gather_weights(const Graph& finer) const {
  for_each(
      device_, made_here(),
      ContractEdges<Graph>{finer, aggregates(), first_edge_.data(), edges_.data(), lost_.data()});
  if (!is_gathered_here_) return;
  if (edges_.size() == 0) return complete(first_edge_.data());
  const std::vector<Index> starts = first_edge_.download();
  complete(edges_.data(), starts[first_], starts[first_ + count_] - starts[first_]);
}

template <class Graph>
void CoarseLevel::gather_leaks(const Graph& finer) const {
  for_each(device_, made_here(),
           GatherLeaks<Graph>{finer, aggregates(), lost_.data(), leaks_.data()});
  complete(leaks_.data());
}

#define FD_INSTANTIATE(Graph)                                                   \
  template CoarseLevel::CoarseLevel(Device, const Graph&, const Finer&, Index); \
  template void CoarseLevel::gather_weights(const Graph&) const;                \
  template void CoarseLevel::gather_leaks(const Graph&) const;
FD_INSTANTIATE(GridGraph<float>)
FD_INSTANTIATE(ListGraph)

}  // namespace fdsolve

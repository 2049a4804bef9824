#include "solver/linear/coarse_level.hpp"

#include "kernels/core/scan.hpp"
#include "kernels/linear/cycle.hpp"

namespace fdsolve {
namespace {

/// For each pass. Pairing along weaker edges makes aggregates that no smoothing makes up for.
constexpr std::array least_strengths{1 / 10.0F, 1 / 10.0F, 1 / 3.5F};
/// A level with more than this share of the nodes above it takes more memory and work than a
/// fourth pass costs in iterations.
constexpr double crowded = 0.255;
constexpr float crowded_strength = 1 / 7.0F;

}  // namespace

template <class Graph>
CoarseLevel::CoarseLevel(Device device, const Graph& finer, const unsigned* keys, bool forced)
    : device_(device) {
  find_aggregates(finer, keys, forced);
  first_edge_ = {device, count_ + std::size_t{1}};
  lost_ = Buffer<float>(device, count_);
  leaks_ = Buffer<float>(device, count_);
  gather_weights(finer);  // Only counts, as there is no room for edges yet.
  edges_ = Buffer<Edge>(device, sum_up(device, first_edge_.data(), count_) + 1);
  gather_weights(finer);
  gather_leaks(finer);
}

template <class Graph>
void CoarseLevel::find_aggregates(const Graph& finer, const unsigned* keys, bool forced) {
  const std::size_t size = finer.size();
  const Box nodes = Box::line(finer.size());
  of_node_ = {device_, size};
  const Buffer<int> next(device_, size);
  const Buffer<unsigned> group_keys(device_, size);
  // Once the groups stand, these two serve to number them.
  const Buffer<int> pick(device_, size + 1);
  const Buffer<Wishes> wishes(device_, size);
  const Buffer<float> diagonals(device_, size);
  const Buffer<bool> is_paired(device_, size);
  const Groups groups{of_node_.data(), next.data(), group_keys.data(), diagonals.data(),
                      wishes.data(),   pick.data(), is_paired.data()};
  for_each(device_, finer.box(), StartGroups<Graph>{finer, groups, keys});
  const auto pair_up = [&](float least) {
    for_each(device_, finer.box(), RankPartners<Graph>{finer, groups, forced ? 0 : least});
    for (int round = 0; round < Wishes::count; ++round) {
      for_each(device_, nodes, Propose{groups});
      for_each(device_, nodes, Pair{groups});
    }
  };
  int* numbers = pick.data();
  int* positions = reinterpret_cast<int*>(wishes.data());
  const auto number_groups = [&] {
    for_each(device_, nodes, CountGroups{groups, numbers, positions});
    count_ = sum_up(device_, numbers, finer.size());
  };
  for (const float least : least_strengths) pair_up(least);
  number_groups();
  if (count_ > crowded * finer.size()) {
    pair_up(crowded_strength);
    number_groups();
  }
  members_ = Buffer<int>(device_, sum_up(device_, positions, finer.size()));
  first_member_ = Buffer<int>(device_, count_ + 1);
  keys_ = Buffer<unsigned>(device_, count_);
  for_each(device_, nodes, ListGroups{groups, numbers, positions, aggregates(), keys_.data()});
}

template <class Graph>
void CoarseLevel::gather_weights(const Graph& finer) const {
  for_each(
      device_, Box::line(count_),
      ContractEdges<Graph>{finer, aggregates(), first_edge_.data(), edges_.data(), lost_.data()});
}

template <class Graph>
void CoarseLevel::gather_leaks(const Graph& finer) const {
  for_each(device_, Box::line(count_),
           GatherLeaks<Graph>{finer, aggregates(), lost_.data(), leaks_.data()});
}

// Gaussian elimination on weights and leaks. It only ever adds positive numbers, so a leak survives
// however small it is.
std::vector<double> CoarseLevel::invert() const {
  const std::size_t count = count_;
  const std::vector<Index> first_edge = first_edge_.download();
  const std::vector<Edge> edges = edges_.download();
  const std::vector<float> own_leaks = leaks_.download();
  std::vector<double> leaks(own_leaks.begin(), own_leaks.end());
  std::vector<double> weights(count * count);
  std::vector<double> inverse(count * count);
  const auto add_row = [&](std::vector<double>& matrix, std::size_t to, std::size_t from,
                           double share) {
    if (share == 0) return;
    for (std::size_t i = 0; i < count; ++i)
      matrix[to * count + i] += share * matrix[from * count + i];
  };
  for (std::size_t node = 0; node < count; ++node) {
    inverse[node * count + node] = 1;
    for (Index i = first_edge[node]; i < first_edge[node + 1]; ++i)
      weights[node * count + edges[i].other] = edges[i].weight;
  }
  std::vector<double> pivots(count);
  for (std::size_t node = 0; node < count; ++node) {
    pivots[node] = leaks[node];
    for (std::size_t later = node + 1; later < count; ++later)
      pivots[node] += weights[node * count + later];
    for (std::size_t later = node + 1; later < count; ++later) {
      const double share = ratio(weights[later * count + node], pivots[node]);
      leaks[later] += share * leaks[node];
      add_row(weights, later, node, share);
      add_row(inverse, later, node, share);
    }
  }
  for (std::size_t node = count; node-- > 0;) {
    for (std::size_t later = node + 1; later < count; ++later)
      add_row(inverse, node, later, weights[node * count + later]);
    for (std::size_t i = 0; i < count; ++i)
      inverse[node * count + i] = ratio(inverse[node * count + i], pivots[node]);
  }
  return inverse;
}

#define FD_INSTANTIATE(Graph)                                                     \
  template CoarseLevel::CoarseLevel(Device, const Graph&, const unsigned*, bool); \
  template void CoarseLevel::gather_weights(const Graph&) const;                  \
  template void CoarseLevel::gather_leaks(const Graph&) const;
FD_INSTANTIATE(GridGraph<float>)
FD_INSTANTIATE(ListGraph)

}  // namespace fdsolve

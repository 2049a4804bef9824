#include "solver/linear/clusters.hpp"

#include <utility>

namespace fdsolve {

Clusters::Clusters(Device device, const Domain& domain, const Border& border,
                   GridGraph<float> graph)
    : domain_(domain),
      graph_(graph),
      roots_(device, graph.size()),
      marks_(device, 2 * roots_.size()) {
  graph.factors = graph_.factors = nullptr;
  graph.reach = graph.own;
  using Stage = GrowForest::Stage;
  for (const Stage stage : {Stage::sow, Stage::join, Stage::flatten})
    for_each(device, graph.box(), GrowForest{graph, {roots_.data()}, stage});

  for (int side = 0; side < 2; ++side) {
    const Buffer<int> roots(device, border.sent(side).size());
    for_each(device, Box::line(static_cast<int>(roots.size())),
             FindLinks{graph_, border.sent(side).data(), border.ghosts(side).data(), roots_.data(),
                       roots.data()});
    links_[side] = roots.download();
    std::erase(links_[side], -1);
    pieces_.insert(pieces_.end(), links_[side].begin(), links_[side].end());
  }
  pieces_ = distinct_nodes(pieces_);
  for (std::vector<int>& links : links_) {
    for (int& link : links)
      link = static_cast<int>(std::ranges::lower_bound(pieces_, link) - pieces_.begin());
  }
}

template <class T>
void Clusters::spread_highest(std::vector<T>& by_piece) const {
  for (bool has_risen = true; ranks::any(std::exchange(has_risen, false));) {
    BySide<std::vector<T>> ours;
    for (int side = 0; side < 2; ++side) {
      for (const int piece : links_[side]) ours[side].push_back(by_piece[piece]);
    }
    const BySide<std::vector<T>> theirs = domain_.neighbours().trade(ours);
    for (int side = 0; side < 2; ++side) {
      for (std::size_t link = 0; link < links_[side].size(); ++link) {
        T& own = by_piece[links_[side][link]];
        if (theirs[side].at(link) <= own) continue;
        own = theirs[side][link];
        has_risen = true;
      }
    }
  }
}

void Clusters::share_marks() const {
  const Buffer<int> roots(roots_.device(), pieces_);
  for (const int which : {0, 1}) {
    std::vector<std::uint8_t> marked = values_at(roots, marks().of(which));
    spread_highest(marked);
    set_values_at(roots, marks().of(which), marked);
  }
}

void Clusters::share_first_values(double* values) const {
  struct Start {
    Index earliness;
    double value;

    bool operator<=(const Start& other) const { return earliness <= other.earliness; }
  };
  const Buffer<int> roots(roots_.device(), pieces_);
  const std::vector<std::uint8_t> marked = values_at(roots, marks().of(0));
  std::vector<double> found = values_at(roots, values);
  const Box grid = domain_.whole();
  std::vector<Start> starts;
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
    const auto [x, y, z] = domain_.global(graph_.place(pieces_[piece]));
    starts.push_back({marked[piece] != 0 ? 0 : -((Index{z} * grid.size(1) + y) * grid.size(0) + x),
                      found[piece]});
  }
  spread_highest(starts);
  std::ranges::transform(starts, found.begin(), &Start::value);
  set_values_at(roots, values, found);
}

}  // namespace fdsolve

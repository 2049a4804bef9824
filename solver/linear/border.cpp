#include "solver/linear/border.hpp"

namespace fdsolve {

Border::Border(Device device, const Neighbours& neighbours, const Nodes& sent, const Nodes& ghosts)
    : device_(device), neighbours_(neighbours) {
  for (int side = 0; side < 2; ++side) {
    sent_[side] = {device, sent[side]};
    ghosts_[side] = {device, ghosts[side]};
    going_[side] = Buffer<float>(device, sent[side].size());
    coming_[side] = Buffer<float>(device, ghosts[side].size());
  }
}

Border Border::of_grid(Device device, const Domain& domain) {
  const auto nodes_in = [&](const Box& box) {
    std::vector<int> nodes;
    for (int z = box.low[2]; z < box.high[2]; ++z) {
      for (int y = box.low[1]; y < box.high[1]; ++y) {
        for (int x = 0; x < box.high[0]; ++x)
          nodes.push_back(static_cast<int>(domain.layout().index({x, y, z})));
      }
    }
    return nodes;
  };
  return {device,
          domain.neighbours(),
          {nodes_in(domain.rim(0, 1)), nodes_in(domain.rim(1, 1))},
          {nodes_in(domain.beyond(0, 1)), nodes_in(domain.beyond(1, 1))}};
}

void Border::exchange(float* values) const {
  if (!exists()) return;
  const auto blocks = [](const BySide<Buffer<float>>& rows) {
    return BySide<Block>{{{rows[0].data(), rows[0].size() * sizeof(float)},
                          {rows[1].data(), rows[1].size() * sizeof(float)}}};
  };
  for (int side = 0; side < 2; ++side) pack(sent_[side], values, going_[side], false);
  neighbours_.trade(device_, blocks(going_), blocks(coming_));
  for (int side = 0; side < 2; ++side) pack(ghosts_[side], values, coming_[side], true);
}

std::vector<int> distinct_nodes(std::vector<int> nodes) {
  std::erase_if(nodes, [](int node) { return node < 0; });
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

}  // namespace fdsolve

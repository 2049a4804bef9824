#include "solver/parallel/domain.hpp"

namespace fdsolve {

Domain::Domain(const Cell& cells, const std::array<bool, 3>& periodic, int deepest_halo)
    : grid_(Layout::padded(cells, periodic)), layout_(grid_) {
  const Split split(cells);
  slab_ = split.slab();
  axis_ = split.axis();
  halo_ = std::min(deepest_halo, split.thinnest());
  offset_ = slab_.low[axis_];
  if (split.slabs() == 1) return;
  layout_.cells[axis_] = slab_.size(axis_);
  layout_.periodic[axis_] = false;
  for (int side = 0; side < 2; ++side) {
    const int other = ranks::own() + 2 * side - 1;
    if (!periodic[axis_] && (other < 0 || other == split.slabs())) continue;
    neighbours_.ranks[side] = (other + split.slabs()) % split.slabs();
    layout_.cells[axis_] += halo_;
  }
  if (neighbours_.has(0)) offset_ -= halo_;
}

Box Domain::owned_and_beside() const {
  const Box own = owned();
  return own.between(axis_, own.low[axis_] - 1, own.high[axis_] + 1).intersection(layout_.box());
}

Box Domain::rim(int side, int depth) const {
  if (!neighbours_.has(side)) return {};
  const Box own = owned();
  const int first = side == 0 ? own.low[axis_] : own.high[axis_] - depth;
  return own.between(axis_, first, first + depth);
}

Box Domain::beyond(int side, int depth) const {
  return rim(side, depth).shifted(axis_, side == 0 ? -depth : depth);
}

std::optional<Cell> Domain::first_of_all(const std::optional<Cell>& cell) const {
  const Index first =
      ranks::merged(cell ? grid_.index(global(*cell)) : grid_.size(), ranks::keep_least);
  if (first == grid_.size()) return std::nullopt;
  const Index row = first / grid_.pitch;
  return Cell{static_cast<int>(first % grid_.pitch), static_cast<int>(row % grid_.cells[1]),
              static_cast<int>(row / grid_.cells[1])};
}

void Domain::exchange(Device device, void* array, std::size_t cell_bytes, int depth,
                      const std::function<void()>& meanwhile) const {
  if (!neighbours_.exist()) return meanwhile();
  const auto block = [&](const Box& box) {
    if (box.empty()) return Block{};
    return Block{static_cast<std::byte*>(array) + layout_.index(box.low) * cell_bytes,
                 cell_bytes * layout_.pitch * box.size(1), static_cast<std::size_t>(box.size(2)),
                 cell_bytes * layout_.plane()};
  };
  neighbours_.trade(device, {block(rim(0, depth)), block(rim(1, depth))},
                    {block(beyond(0, depth)), block(beyond(1, depth))}, meanwhile);
}

}  // namespace fdsolve

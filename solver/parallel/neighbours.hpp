#pragma once

#include <array>
#include <functional>
#include <vector>

#include "kernels/core/device.hpp"

namespace fdsolve {

/// Rows of bytes on a device, `pitch` apart.
struct Block {
  void* data = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t pitch = row_bytes;

  std::size_t bytes() const { return rows * row_bytes; }
};

/// One thing for the lower neighbour, and one for the upper.
template <class T>
using BySide = std::array<T, 2>;

/// The ranks below and above this one, or -1. Round a periodic axis they may be one and the same.
struct Neighbours {
  BySide<int> ranks{-1, -1};

  bool has(int side) const { return ranks[side] >= 0; }
  bool exist() const { return has(0) || has(1); }

  /// Sends a block to each and receives one, while the device does what `meanwhile` gives it. That
  /// may read the blocks that are sent.
  void trade(
      Device device, const BySide<Block>& sent, const BySide<Block>& received,
      const std::function<void()>& meanwhile = [] {}) const;

  /// The same for lists on the host, of any length.
  template <class T>
  BySide<std::vector<T>> trade(BySide<std::vector<T>> sent) const {
    BySide<std::size_t> ours{sent[0].size(), sent[1].size()};
    BySide<std::size_t> theirs{};
    const auto counts = [](BySide<std::size_t>& sizes) {
      return BySide<Block>{{{&sizes[0], sizeof(sizes[0])}, {&sizes[1], sizeof(sizes[1])}}};
    };
    trade(Device::cpu, counts(ours), counts(theirs));
    BySide<std::vector<T>> received{std::vector<T>(theirs[0]), std::vector<T>(theirs[1])};
    const auto items = [](BySide<std::vector<T>>& lists) {
      return BySide<Block>{{{lists[0].data(), sizeof(T), lists[0].size()},
                            {lists[1].data(), sizeof(T), lists[1].size()}}};
    };
    trade(Device::cpu, items(sent), items(received));
    return received;
  }
};

}  // namespace fdsolve

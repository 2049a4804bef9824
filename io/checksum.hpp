#pragma once

#include <fmt/format.h>
#include <xxhash.h>

#include "solver/parallel/ranks.hpp"

namespace fdsolve {

/// Of a whole array, from each rank's `held` rows. It is a sum over rows, so that any split of
/// them gives the same.
inline std::string checksum(const std::byte* data, std::size_t bytes, const Box& held,
                            const Cell& cells) {
  const Index rows = held.empty() ? 0 : Index{held.size(1)} * held.size(2);
  const std::size_t row_bytes = rows > 0 ? bytes / rows : 0;
  std::uint64_t sum = 0;
  for (Index row = 0; row < rows; ++row) {
    const Index number =
        (held.low[2] + row / held.size(1)) * cells[1] + held.low[1] + row % held.size(1);
    sum += XXH3_64bits_withSeed(data + row * row_bytes, row_bytes, number);
  }
  return fmt::format("{:016x}", ranks::sum(sum));
}

}  // namespace fdsolve

#include "solver/linear/dense_inverse.hpp"

#include "kernels/linear/cycle.hpp"

namespace fdsolve {

// Gaussian elimination on weights and leaks. It only ever adds positive numbers, so a leak survives
// however small it is.
std::vector<double> dense_inverse(const std::vector<Index>& first_edge,
                                  const std::vector<Edge>& edges,
                                  const std::vector<float>& own_leaks) {
  const std::size_t count = own_leaks.size();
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

}  // namespace fdsolve

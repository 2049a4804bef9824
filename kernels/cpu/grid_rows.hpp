#pragma once

// The rows of the grid's matrix for a batch of cells along x at once, in loops that the compiler
// makes vectors of. They are the same to the bit as those of `apply_row`.

#include <bit>

#include "kernels/cpu/loops.hpp"
#include "kernels/linear/graphs.hpp"

namespace fdsolve::cpu {

template <class Real>
class RowBatch {
 public:
  static constexpr int size = 32;

  /// None of the cells may be at an end of the x axis.
  RowBatch(const GridGraph<Real>& graph, const Cell& first)
      : graph_(graph), first_(first), node_(graph.node(first)), kinds_(kinds_at(node_)) {}

  /// A bit for each cell.
  std::uint32_t solids() const {
    if (graph_.cells.kinds == nullptr) return ~0U;
    return bits_between(node_, graph_.cells.first_solid, kind_limit - 1);
  }

  /// Fails if the kinds are too mixed to do without a look-up for each cell.
  bool multiply(const float* vector) {
    std::array<Kinds, side_count> others{};
    bool is_simple = this->is_simple(kinds_);
    graph_.neighbours(first_, [&](int side, int other) {
      is_simple = is_simple && this->is_simple(others[side] = kinds_at(other));
    });
    if (!is_simple) return false;
    const float* own = vector + node_;
    Values leaks;
    for (int i = 0; i < size; ++i) leaks[i] = graph_.leak(node_ + i);
    products_ = {};
    diagonals_ = leaks;
    graph_.neighbours(first_, [&](int side, int other) {
      if (other == node_) return;
      const Values weights = graph_.pair_weights != nullptr
                                 ? pair_weights(side, others[side])
                                 : span_weights(side, other, others[side].first);
      const float* beside = vector + other;
      for (int i = 0; i < size; ++i) set(i, row(i).with_edge(weights[i], own[i], beside[i]));
    });
    for (int i = 0; i < size; ++i) set(i, row(i).finished(leaks[i], own[i]));
    return true;
  }

  Row<Real> row(int i) const { return {products_[i], diagonals_[i]}; }

 private:
  using Values = std::array<Real, size>;

  /// The first two kinds among some cells.
  struct Kinds {
    int first;
    int second;
    std::uint32_t seconds;
    bool are_all;
  };

  bool is_simple(const Kinds& kinds) const {
    return graph_.pair_weights != nullptr ? kinds.are_all : kinds.seconds == 0;
  }

  /// For the cells from `node` on, whether their kinds are in a range.
  std::uint32_t bits_between(int node, int lowest, int highest) const {
    const auto all = [](int kind) { return _mm_set1_epi8(static_cast<char>(kind)); };
    std::uint32_t bits = 0;
    for (const int start : {0, size / 2}) {
      const __m128i kinds =
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(graph_.cells.kinds + node + start));
      const __m128i clamped = _mm_min_epu8(_mm_max_epu8(kinds, all(lowest)), all(highest));
      bits |= static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(kinds, clamped)))
              << start;
    }
    return bits;
  }

  Kinds kinds_at(int node) const {
    const int first = graph_.cells.kind(node);
    if (graph_.cells.kinds == nullptr) return {first, first, 0, true};
    const std::uint32_t rest = ~bits_between(node, first, first);
    const int second = graph_.cells.kind(node + std::countr_zero(rest) % size);
    return {first, second, rest, (rest & ~bits_between(node, second, second)) == 0};
  }

  void set(int i, const Row<Real>& to) {
    products_[i] = to.product;
    diagonals_[i] = to.diagonal;
  }

  Values pair_weights(int side, const Kinds& others) const {
    const auto weights_of = [&](int kind) {
      return std::pair(graph_.pair_weight(side, kind, others.first),
                       graph_.pair_weight(side, kind, others.second));
    };
    const auto [first_first, first_second] = weights_of(kinds_.first);
    const auto [second_first, second_second] = weights_of(kinds_.second);
    Values weights;
    for (int i = 0; i < size; ++i) {
      const bool to_second = (others.seconds & bit[i]) != 0;
      const Real of_first = to_second ? first_second : first_first;
      const Real of_second = to_second ? second_second : second_first;
      weights[i] = (kinds_.seconds & bit[i]) != 0 ? of_second : of_first;
    }
    return weights;
  }

  Values span_weights(int side, int other, int other_kind) const {
    Values weights;
    const auto fill = [&](int kind) {
      for (int i = 0; i < size; ++i) {
        const Cell cell{first_[0] + i, first_[1], first_[2]};
        weights[i] = graph_.weight(side, cell, graph_.spans_of(cell), {node_ + i, kinds_.first},
                                   {other + i, kind});
      }
    };
    // Within one kind the compiler can then drop the division.
    other_kind == kinds_.first ? fill(kinds_.first) : fill(other_kind);
    return weights;
  }

  static constexpr auto bit = [] {
    std::array<std::uint32_t, size> bits{};
    for (int i = 0; i < size; ++i) bits[i] = 1U << i;
    return bits;
  }();

  const GridGraph<Real>& graph_;
  Cell first_;
  int node_;
  Kinds kinds_;
  Values products_;
  Values diagonals_;
};

template <class Use>
  requires requires(Use use) { use.matrix().layout; }
struct Walk<WithRows<Use>> {
  template <class... Result>
  static void along(const WithRows<Use>& op, Cell cell, int end, Result&... result) {
    const auto& graph = op.matrix();
    using Batch = RowBatch<decltype(graph.leak(0))>;
    const int inner_start = std::max(cell[0], graph.reach.low[0] + 1);
    const int inner_end = std::min(end, graph.reach.high[0] - 1);
    int& x = cell[0];
    if (inner_end - inner_start >= Batch::size) {
      for (; x < inner_start; ++x) op(cell, result...);
      for (; x < inner_end; x = std::min(x + Batch::size, inner_end)) {
        const int start =
            std::min(x, inner_end - Batch::size);  // The last overlaps the one before.
        take_batch(op, {start, cell[1], cell[2]}, x - start, result...);
      }
    }
    for (; x < end; ++x) op(cell, result...);
  }

 private:
  /// With fewer solid cells in a batch, they are quicker one by one.
  static constexpr int fewest_together = 12;

  template <class... Result>
  static void take_batch(const WithRows<Use>& op, const Cell& first, int done, Result&... result) {
    RowBatch batch(op.matrix(), first);
    const int node = op.matrix().node(first);
    std::uint32_t wanted = batch.solids() & ~0U << done;
    const bool has_rows = std::popcount(wanted) >= fewest_together && batch.multiply(op.vector());
    if (has_rows && wanted == ~0U) {
#pragma GCC ivdep
      for (int i = 0; i < batch.size; ++i) op.take(node + i, batch.row(i), result...);
      return;
    }
    for (; wanted != 0; wanted &= wanted - 1) {
      const int i = std::countr_zero(wanted);
      has_rows ? op.take(node + i, batch.row(i), result...)
               : op({first[0] + i, first[1], first[2]}, result...);
    }
  }
};

}  // namespace fdsolve::cpu

#pragma once

// The generic loops of kernels/core/executor.hpp on the CPU. Each chunk works on its own copy of
// the operation, which no store can alias, so that its fields stay in registers.

#include <vector>

#include "kernels/core/executor.hpp"
#include "kernels/cpu/chunks.hpp"
#include "kernels/cpu/isa.hpp"

namespace fdsolve::cpu {

/// Takes an operation along a run of cells. Some have a faster way.
template <class Op>
struct Walk {
  template <class... Result>
  static void along(const Op& op, const Cell& first, int end, Result&... result) {
    for (int x = first[0]; x < end; ++x) op(Cell{x, first[1], first[2]}, result...);
  }
};

template <class Op>
void for_each(const Box& box, const Op& op) {
  const Chunks chunks(box);
  chunks.share([&](Index chunk) {
    const FlushSubnormals flush;
    vectorised([&] {
      const Op own = op;
      chunks.visit_runs(chunk,
                        [&](const Cell& first, int end) { Walk<Op>::along(own, first, end); });
    });
  });
}

template <class Op>
typename Op::Result reduce(const Box& box, const Op& op) {
  using Result = typename Op::Result;
  const Chunks chunks(box);
  std::vector<Result> by_chunk(chunks.count());
  chunks.share([&](Index chunk) {
    const FlushSubnormals flush;
    vectorised([&] {
      const Op own = op;
      Result result{};
      chunks.visit_runs(
          chunk, [&](const Cell& first, int end) { Walk<Op>::along(own, first, end, result); });
      by_chunk[chunk] = result;
    });
  });
  Result total{};
  for (const Result& result : by_chunk) total.merge(result);
  return total;
}

template <class Op>
void accumulate(const Box& box, const Op& op, Sum* sums) {
  sums->merge(reduce(box, op));
}

template <class Op>
void reduce_into(const Box& box, const Op& op, typename Op::Result* total) {
  *total = reduce(box, op);
}

}  // namespace fdsolve::cpu

#pragma once

#include "kernels/core/segments.hpp"

namespace fdsolve::cpu {

/// Deals a box out to threads in chunks. The chunks depend on the box alone, so sums taken chunk
/// by chunk do not change with the number of threads.
class Chunks {
 public:
  static constexpr Index most = 256;

  explicit Chunks(const Box& box)
      : segments_(box),
        count_(std::min({divide_up<Index>(box.count(), 4096), segments_.count(), most})) {}

  Index count() const { return count_; }

  /// Calls `work(chunk)` for each, on all threads if there are several chunks.
  template <class Work>
  void share(const Work& work) const {
    if (count_ == 1) return work(0);
#pragma omp parallel for schedule(dynamic)
    for (Index chunk = 0; chunk < count_; ++chunk) work(chunk);
  }

  /// Calls `visit_run(first_cell, end_x)`.
  template <class Visit>
  void visit_runs(Index chunk, const Visit& visit_run) const {
    const Index end = segments_.count() * (chunk + 1) / count_;
    for (Index segment = segments_.count() * chunk / count_; segment < end; ++segment) {
      const auto [first, end_x] = segments_[segment];
      visit_run(first, end_x);
    }
  }

  template <class Visit>
  void visit(Index chunk, const Visit& visit_cell) const {
    visit_runs(chunk, [&](const Cell& first, int end) {
      for (int x = first[0]; x < end; ++x) visit_cell(Cell{x, first[1], first[2]});
    });
  }

 private:
  Segments segments_;
  Index count_;
};

}  // namespace fdsolve::cpu

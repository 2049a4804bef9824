#include "kernels/core/analysis.hpp"

#include <omp.h>

#include <vector>

#include "kernels/cpu/chunks.hpp"
#include "kernels/cpu/isa.hpp"

namespace fdsolve::cpu {

template <int Components, class Real>
void write_gradient(const Gradient<Real>& gradient, int first_plane, int end_plane, Real* to) {
  const Layout& layout = gradient.layout;
  const Chunks chunks({{0, 0, first_plane}, {layout.cells[0], layout.cells[1], end_plane}});
  chunks.share([&](Index chunk) {
    vectorised([&] {
      const Gradient<Real> own = gradient;
      chunks.visit(chunk, [&](const Cell& cell) {
        const Site<Real> site = gather_site(own.layout, own.field, own.kinds, cell);
        std::ranges::copy(
            own.template results<Components>(std::array{site}, own.kinds != nullptr)[0],
            to + Components * (site.index - first_plane * own.layout.plane()));
      });
    });
  });
}

template <class Real>
void add_to_histogram(const HistogramJob<Real>& job, BinTotal* totals) {
  const Chunks chunks(job.region.box);
  const int slots = job.binning.bins + 2;
  std::vector<std::vector<BinTotal>> by_thread(omp_get_max_threads());
  chunks.share([&](Index chunk) {
    std::vector<BinTotal>& bins = by_thread[omp_get_thread_num()];
    bins.resize(slots);
    vectorised([&] {
      const HistogramJob<Real> own = job;
      chunks.visit(chunk, [&](const Cell& cell) {
        const BinEntry entry = own.entry(cell);
        if (entry.slot < 0) return;
        BinTotal& bin = bins[entry.slot];
        ++bin.count;
        bin.low += entry.payload & 0xffffffffU;
        bin.high += entry.payload >> 32;
      });
    });
  });
  for (const std::vector<BinTotal>& bins : by_thread) {
    for (std::size_t slot = 0; slot < bins.size(); ++slot) totals[slot].merge(bins[slot]);
  }
}

FD_INSTANTIATE_GRADIENT(float)
FD_INSTANTIATE_GRADIENT(double)
template void add_to_histogram(const HistogramJob<float>&, BinTotal*);
template void add_to_histogram(const HistogramJob<double>&, BinTotal*);

}  // namespace fdsolve::cpu

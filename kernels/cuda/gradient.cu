#include "kernels/core/analysis.hpp"
#include "kernels/cuda/tile_march.cuh"

namespace fdsolve::cuda {
namespace {

/// A thread's results are three vectors in a row. The threads of a row of the tile trade them, so
/// that each store instruction writes one unbroken run of memory.
template <class Real, int Width>
FD_DEVICE void store_triples(const TilePlan& plan, const Site<Real>& first,
                             const std::array<std::array<Real, 3>, Width>& triples, Real* to) {
  __shared__ Pack<Real, Width> traded[3 * tile_threads];
  const int lane = static_cast<int>(threadIdx.x) % plan.lanes;
  Pack<Real, Width>* row = traded + 3 * (threadIdx.x - lane);
#pragma unroll
  for (int part = 0; part < 3; ++part) {
    Pack<Real, Width> pack;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      pack.at[i] = triples[(part * Width + i) / 3][(part * Width + i) % 3];
    }
    row[3 * lane + part] = pack;
  }
  __syncwarp();
  if (first.cell[1] >= plan.layout.cells[1]) return;
  const int packs = 3 * divide_up(plan.layout.cells[0] - (first.cell[0] - lane * Width), Width);
#pragma unroll
  for (int part = 0; part < 3; ++part) {
    const int pack = part * plan.lanes + lane;
    if (pack < packs) store_pack(to + (pack - 3 * lane) * Width, row[pack]);
  }
}

template <int Components, bool HasVoids, class Real>
__global__ void __launch_bounds__(tile_threads, 3)
    gradient_kernel(const __grid_constant__ TilePlan plan,
                    const __grid_constant__ Gradient<Real> gradient, Real* to) {
  constexpr int width = pack_width<Real>;
  const Index first_index = plan.first_plane * plan.layout.plane();
  march_tile<HasVoids>(plan, gradient.field, gradient.kinds, [&](const auto& sites, int cells) {
    std::array<std::array<Real, Components>, width> results;
    fill_cells(results, cells,
               [&](int i) { return gradient.template result<Components>(sites[i], HasVoids); });
    Real* own = to + Components * (sites[0].index - first_index);
    if constexpr (Components == 3) {
      store_triples<Real, width>(plan, sites[0], results, own);
    } else if (cells > 0) {
      Pack<Real, width> lengths;
#pragma unroll
      for (int i = 0; i < width; ++i) lengths.at[i] = results[i][0];
      store_pack(own, lengths);
    }
  });
}

}  // namespace

template <int Components, class Real>
void write_gradient(const Gradient<Real>& gradient, int first_plane, int end_plane, Real* to) {
  const TilePlan plan(gradient.layout, pack_width<Real>, first_plane, end_plane);
  launch(gradient.kinds != nullptr ? gradient_kernel<Components, true, Real>
                                   : gradient_kernel<Components, false, Real>,
         {plan.blocks(), tile_threads}, plan, gradient, to);
}

FD_INSTANTIATE_GRADIENT(float)
FD_INSTANTIATE_GRADIENT(double)

}  // namespace fdsolve::cuda

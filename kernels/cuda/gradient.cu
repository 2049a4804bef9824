#include "kernels/core/analysis.hpp"
#include "kernels/cuda/tile_march.cuh"

namespace fdsolve::cuda {
namespace {

/// A thread's results are three vectors in a row. The threads of a row of the tile trade them, so
/// that each store instruction writes one unbroken run of memory.
template <class Real, int Width>
FD_DEVICE void store_triples(const TilePlan& plan, int x,
                             const std::array<std::array<Real, 3>, Width>& triples, int start,
                             Real* to) {
  using Cells = Pack<Real, Width>;
  const int lane = static_cast<int>(threadIdx.x) & (plan.lanes() - 1);
  Cells* row = &in_shared_memory<Cells>(start) + 3 * (threadIdx.x - lane);
#pragma unroll
  for (int part = 0; part < 3; ++part) {
    Cells pack;
#pragma unroll
    for (int i = 0; i < Width; ++i)
      pack.at[i] = triples[(part * Width + i) / 3][(part * Width + i) % 3];
    row[3 * lane + part] = pack;
  }
  const int lanes = std::min(plan.lanes(), lane + divide_up(plan.layout.cells[0] - x, Width));
  __syncwarp(whole_warp >> (warp_size - lanes) << (threadIdx.x - lane) % warp_size);
#pragma unroll
  for (int part = 0; part < 3; ++part)
    store_pack(to + (part * lanes - 2 * lane) * Width, row[part * lanes + lane]);
}

template <int Components, bool HasVoids, class Real>
__global__ void __launch_bounds__(tile_threads, 3)
    gradient_kernel(const __grid_constant__ TilePlan plan,
                    const __grid_constant__ Gradient<Real> gradient, Real* to) {
  constexpr int width = pack_width<Real>;
  const Index first_index = plan.first_plane * plan.plane_size;
  march_tile<HasVoids>(plan, gradient.field, gradient.kinds, [&](const auto& sites) {
    const auto results = gradient.template results<Components>(sites, HasVoids);
    Real* own = to + Components * (sites[0].index - first_index);
    if constexpr (Components == 3) {
      store_triples<Real, width>(plan, sites[0].cell[0], results, plan.stream_bytes(HasVoids), own);
    } else {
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
  const TilePlan plan(gradient.layout, pack_width<Real>, first_plane, end_plane, 8);
  const bool has_voids = gradient.kinds != nullptr;
  const auto kernel = has_voids ? gradient_kernel<Components, true, Real>
                                : gradient_kernel<Components, false, Real>;
  const std::size_t traded_bytes = Components == 3 ? 3 * 16 * tile_threads : 0;
  launch(kernel, {plan.blocks(), tile_threads, plan.stream_bytes(has_voids) + traded_bytes}, plan,
         gradient, to);
}

FD_INSTANTIATE_GRADIENT(float)
FD_INSTANTIATE_GRADIENT(double)

}  // namespace fdsolve::cuda

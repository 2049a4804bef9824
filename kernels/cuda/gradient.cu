#include "kernels/core/analysis.hpp"
#include "kernels/cuda/tile.cuh"

namespace fdsolve::cuda {
namespace {

/// A thread's results are three vectors in a row. The threads of a row of the tile trade them, so
/// that each store instruction writes one unbroken run of memory.
template <int Lanes, class Real, int Width>
FD_DEVICE void store_triples(const TilePlan& plan, int x,
                             const std::array<std::array<Real, 3>, Width>& triples, Real* to) {
  using Cells = Pack<Real, Width>;
  const int lane = static_cast<int>(threadIdx.x) & (Lanes - 1);
  __shared__ Cells traded[3 * tile_threads];
  Cells* row = traded + 3 * (threadIdx.x - lane);
  const int lanes = std::min(Lanes, lane + divide_up(plan.layout.cells[0] - x, Width));
  const unsigned members = whole_warp >> (warp_size - lanes) << (threadIdx.x - lane) % warp_size;
#pragma unroll
  for (int part = 0; part < 3; ++part) {
    Cells pack;
#pragma unroll
    for (int i = 0; i < Width; ++i)
      pack.at[i] = triples[(part * Width + i) / 3][(part * Width + i) % 3];
    row[3 * lane + part] = pack;
  }
  __syncwarp(members);
#pragma unroll
  for (int part = 0; part < 3; ++part)
    store_pack(to + (part * lanes - 2 * lane) * Width, row[part * lanes + lane]);
  __syncwarp(members);
}

template <int Components, bool HasVoids, int Lanes, class Real>
__global__ void __launch_bounds__(tile_threads, 2)
    gradient_kernel(const __grid_constant__ TilePlan plan,
                    const __grid_constant__ Gradient<Real> gradient, Real* to) {
  constexpr int width = pack_width<Real>;
  const Index first_index = plan.box.low[2] * plan.plane_size;
  const SiteTile<Real, HasVoids, Lanes> tile(plan, gradient.field, gradient.kinds);
  tile.visit_sites([&](int /*plane*/, const auto& sites) {
    const auto results = gradient.template results<Components>(sites, HasVoids);
    Real* own = to + Components * (sites[0].index - first_index);
    if constexpr (Components == 3) {
      store_triples<Lanes, Real, width>(plan, sites[0].cell[0], results, own);
    } else {
      Pack<Real, width> lengths;
#pragma unroll
      for (int i = 0; i < width; ++i) lengths.at[i] = results[i][0];
      store_pack(own, lengths);
    }
  });
}

template <int Components, int Lanes, class Real>
auto choose_kernel(bool has_voids) {
  return has_voids ? gradient_kernel<Components, true, Lanes, Real>
                   : gradient_kernel<Components, false, Lanes, Real>;
}

}  // namespace

template <int Components, class Real>
void write_gradient(const Gradient<Real>& gradient, int first_plane, int end_plane, Real* to) {
  const TilePlan plan(gradient.layout, gradient.layout.box().between(2, first_plane, end_plane),
                      pack_width<Real>);
  const bool has_voids = gradient.kinds != nullptr;
  launch(plan.is_wide ? choose_kernel<Components, wide_lanes, Real>(has_voids)
                      : choose_kernel<Components, narrow_lanes, Real>(has_voids),
         {plan.blocks(), tile_threads}, plan, gradient, to);
}

FD_INSTANTIATE_GRADIENT(float)
FD_INSTANTIATE_GRADIENT(double)

}  // namespace fdsolve::cuda

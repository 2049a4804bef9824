// `kernel: tiled`: one step a pass.

#include "kernels/cuda/sample_queues.cuh"
#include "kernels/cuda/stepper.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cuda {
namespace {

template <class Rule, class Real = typename Rule::Real>
__global__ void __launch_bounds__(tile_threads, Rule::reads_kinds ? 2 : 3)
    tiled_step(const __grid_constant__ TilePlan plan, const __grid_constant__ Rule rule,
               const Real* from, Real* to, Sum* inflows) {
  constexpr int width = pack_width<Real>;
  follow_previous_kernel();
  const Kind* kinds = nullptr;
  if constexpr (Rule::reads_kinds) kinds = rule.kinds;
  double inflow = 0;
  march_tile<Rule::reads_kinds>(plan, from, kinds, [&](const auto& sites, int cells) {
    if (cells == 0) return;
    Pack<Real, width> next;
    fill_cells(next.at, cells, [&](int i) { return rule(0, sites[i], inflow); });
    store_pack(to + sites[0].index, next);
  });
  add_to_block_slot(inflow, inflows);
}

template <class Real>
__global__ void __launch_bounds__(tile_threads, 2)
    general_step(const __grid_constant__ TilePlan plan, const __grid_constant__ GeneralRule<Real> rule,
                 const Real* from, Real* to, Sum* inflows) {
  constexpr int width = pack_width<Real>;
  follow_previous_kernel();
  const TileSeat<width> seat(plan);
  SampleQueues<Real> queues(plan.layout, seat, rule, from);
  double inflow = 0;
  Index first = plan.layout.index({seat.x, seat.y, seat.first_plane});
  for (int z = seat.first_plane; z < seat.end_plane; ++z, first += plan.layout.plane()) {
    queues.enter(z);
    if (seat.cells == 0) continue;
    Pack<Real, width> next{};
#pragma unroll
    for (int i = 0; i < width; ++i) {
      if (i < seat.cells) next.at[i] = rule(queues.around(i, z, first), inflow);
    }
    store_pack(to + first, next);
  }
  add_to_block_slot(inflow, inflows);
}

template <class Rule, class Real = typename Rule::Real>
class TiledStepper final : public Stepper<Rule> {
 public:
  explicit TiledStepper(const Layout& layout)
      : plan_(layout, pack_width<Real>, 0, layout.cells[2]) {}

  Kernel kernel() const override { return Kernel::tiled; }
  int depth(Index /*remaining*/) const override { return 1; }

  void pass(const Rule& rule, int /*steps*/, const Real* from, Real* to, Tally& inflow) override {
    launch(step_kernel(), {.blocks = plan_.blocks(), .threads = tile_threads, .overlaps = true},
           plan_, rule, from, to, inflow.slots(plan_.blocks()));
  }

 private:
  static auto step_kernel() {
    if constexpr (is_general<Rule>) {
      return general_step<Real>;
    } else {
      return tiled_step<Rule>;
    }
  }

  TilePlan plan_;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout& layout) {
  return std::make_unique<TiledStepper<Rule>>(layout);
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout&);
FD_LINEAR_RULES(FD_INSTANTIATE)
FD_GENERAL_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda

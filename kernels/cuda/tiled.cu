// `kernel: tiled`: one step a pass.

#include <utility>

#include "kernels/cuda/pair_table.cuh"
#include "kernels/cuda/sample_march.cuh"
#include "kernels/cuda/stepper.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cuda {
namespace {

/// Up to this many kinds, it pays each block to copy the coefficients to shared memory.
constexpr int copied_kinds = 20;

template <class Rule, class Real = typename Rule::Real>
__global__ void __launch_bounds__(tile_threads, is_general<Rule> ? 2 : 3)
    tiled_step(const __grid_constant__ TilePlan plan, const __grid_constant__ Rule rule,
               const Real* from, Real* to, Sum* inflows) {
  constexpr int width = pack_width<Real>;
  follow_previous_kernel();
  if constexpr (is_general<Rule>) {
    const TileSeat<width> seat(plan);
    add_to_block_slot(SampleMarch<Real>(plan, seat, rule, from).run(to), inflows);
  } else {
    Real inflow = 0;
    if constexpr (Rule::reads_kinds) {
      const auto march = [&](const auto& table) {
        std::array<Real, width> floors{};
        bool is_first = true;
        march_tile<true>(plan, from, rule.kinds, [&](const auto& sites) {
          if (std::exchange(is_first, false)) floors = rule.floors(sites);
          store_pack(to + sites[0].index, Pack<Real, width>{rule(0, sites, inflow, floors, table)});
        });
      };
      if (rule.kind_count <= copied_kinds) {
        march(PairTable<Real>(ptx::shared_address(&in_shared_memory<Real>(plan.stream_bytes(true))),
                              rule, copied_kinds));
      } else {
        march(rule);
      }
    } else {
      march_tile<false>(plan, from, nullptr, [&](const auto& sites) {
        store_pack(to + sites[0].index, Pack<Real, width>{rule(0, sites, inflow)});
      });
    }
    add_to_block_slot(inflow, inflows);
  }
}

template <class Rule, class Real = typename Rule::Real>
class TiledStepper final : public Stepper<Rule> {
  /// Short runs suit memory, and long ones a rule with much to work out.
  static constexpr int longest_run = is_general<Rule>                          ? 32
                                     : std::is_same_v<Rule, UniformRule<Real>> ? 4
                                                                               : 64 / sizeof(Real);

 public:
  explicit TiledStepper(const Layout& layout)
      : plan_(layout, pack_width<Real>, 0, layout.cells[2], longest_run),
        shape_{.blocks = plan_.blocks(), .threads = tile_threads, .overlaps = true} {
    if constexpr (is_general<Rule>) {
      shape_.shared_bytes = SampleMarch<Real>::shared_bytes(plan_);
    } else {
      shape_.shared_bytes =
          plan_.stream_bytes(Rule::reads_kinds) +
          (Rule::reads_kinds ? pair_table_values(copied_kinds) * sizeof(Real) : 0);
    }
    allow_shared_memory(tiled_step<Rule>);
  }

  Kernel kernel() const override { return Kernel::tiled; }
  int depth(Index /*remaining*/) const override { return 1; }

  void pass(const Rule& rule, int /*steps*/, const Real* from, Real* to, Tally& inflow) override {
    launch(tiled_step<Rule>, shape_, plan_, rule, from, to, inflow.slots(shape_.blocks));
  }

 private:
  TilePlan plan_;
  LaunchShape shape_;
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

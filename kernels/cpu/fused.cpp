// The linear rules on the CPU: each thread marches a tile along z, and takes it through several
// steps while its planes are in cache. `kernel: tiled` is the same with one step a pass.

#include "kernels/cpu/composite_sweep.hpp"
#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/stepper.hpp"
#include "kernels/cpu/tiling.hpp"
#include "kernels/cpu/uniform_sweep.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cpu {
namespace {

template <class Rule, class Real = typename Rule::Real>
class FusedStepper final : public Stepper<Rule> {
  using Sweep = std::conditional_t<Rule::reads_kinds, CompositeSweep<Real>, UniformSweep<Real>>;

 public:
  FusedStepper(Kernel kernel, const Layout& layout, const Box& box)
      : kernel_(kernel == Kernel::tiled ? kernel : Kernel::fused),
        layout_(layout),
        scratch_(omp_get_max_threads()) {
    const int deepest = kernel == Kernel::tiled ? 1 : Sweep::deepest;
    for (int depth = 1; depth <= deepest; ++depth) {
      tilings_[depth] = plan_tiles(layout, box, depth, Sweep::planes(depth) * sizeof(Real));
      if (tilings_[depth].cost < tilings_[depth_].cost) depth_ = depth;
    }
  }

  Kernel kernel() const override { return kernel_; }

  int depth(Index remaining) const override {
    return static_cast<int>(divide_up(remaining, divide_up<Index>(remaining, depth_)));
  }

  bool can_take(int steps) const override { return !tilings_[steps].tiles.empty(); }

  void pass(const Rule& rule, int steps, const Real* from, Real* to, Tally& inflow) override {
    share_tiles(tilings_[steps].tiles, inflow, [&](const Box& tile, int thread) {
      const FlushSubnormals flush;
      double gained = 0;
      vectorised(
          [&] { gained = march(Window(layout_, tile, steps), rule, from, to, scratch_[thread]); });
      return gained;
    });
  }

 private:
  struct alignas(64) Scratch {
    PlaneRing<Real> planes;
    Sweep sweep;
    Prefetcher<Real> prefetcher;
  };

  /// Plane `z` after `t` steps is in turn `z - t` of the ring, in place of the plane that was
  /// below it one step earlier.
  static double march(const Window& window, const Rule& rule, const Real* from, Real* to,
                      Scratch& scratch) {
    auto& [planes, sweep, prefetcher] = scratch;
    planes.reset(window, 2 * window.depth + 1);
    sweep.start(window, rule);
    double inflow = 0;
    for (int arriving = window.box.low[2]; arriving < window.owned.high[2] + window.depth;
         ++arriving) {
      if (arriving < window.box.high[2]) window.load(from, arriving, planes[arriving]);
      sweep.arrive(window, rule, arriving);
      const int done = arriving - window.depth;
      prefetcher.aim(window, from, arriving + 1);
      for (int t = 0; t < window.depth; ++t) {
        const int z = arriving - 1 - t;
        const Box needed = window.needed(t + 1);
        if (z < needed.low[2] || z >= needed.high[2]) continue;
        inflow += sweep.step(window, rule, t, z, planes[z - t - 1], planes[z - t],
                             planes[z - t + 1], prefetcher);
      }
      if (done >= window.owned.low[2]) window.store(planes[done - window.depth], done, to);
    }
    return inflow;
  }

  Kernel kernel_;
  Layout layout_;
  std::vector<Scratch> scratch_;
  std::array<Tiling, max_depth + 1> tilings_{};
  int depth_ = 1;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_stepper(Kernel kernel, const Layout& layout, const Box& box,
                                            int /*kind_count*/) {
  return std::make_unique<FusedStepper<Rule>>(kernel, layout, box);
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_stepper(Kernel, const Layout&, const Box&, int);
FD_LINEAR_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cpu

// The general rule on the CPU: each thread marches a tile along z with three planes of samples.

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/stepper.hpp"
#include "kernels/cpu/tiling.hpp"
#include "kernels/cpu/window.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cpu {
namespace {

template <class Rule, class Real = typename Rule::Real>
class GeneralStepper final : public Stepper<Rule> {
  using Sample = typename Rule::Sample;

 public:
  explicit GeneralStepper(const Layout& layout)
      : layout_(layout),
        tiles_(plan_tiles(layout, 1, 3 * sizeof(Sample)).tiles),
        samples_(omp_get_max_threads()) {}

  Kernel kernel() const override { return Kernel::tiled; }
  int depth(Index /*remaining*/) const override { return 1; }

  void pass(const Rule& rule, int /*steps*/, const Real* from, Real* to, Tally& inflow) override {
    share_tiles(tiles_, inflow, [&](const Box& tile, int thread) {
      const FlushSubnormals flush;
      double gained = 0;
      vectorised(
          [&] { gained = march(Window(layout_, tile, 1), rule, from, to, samples_[thread]); });
      return gained;
    });
  }

 private:
  static double march(const Window window, const Rule rule, const Real* from, Real* to,
                      PlaneRing<Sample>& samples) {
    samples.reset(window, 3);
    double inflow = 0;
    for (int z = window.box.low[2]; z <= window.owned.high[2]; ++z) {
      if (z < window.box.high[2]) sample_plane(window, rule, from, z, samples[z]);
      if (z > window.owned.low[2]) inflow += step_plane(window, rule, from, to, z - 1, samples);
    }
    return inflow;
  }

  static void sample_plane(const Window& window, const Rule& rule, const Real* from, int z,
                           Sample* plane) {
    const Layout& layout = window.layout;
    for (int y = window.box.low[1]; y < window.box.high[1]; ++y) {
      const Index line = layout.index({0, layout.fold(1, y), layout.fold(2, z)});
      for (int x = window.box.low[0]; x < window.box.high[0]; ++x) {
        const Index index = line + layout.fold(0, x);
        plane[window.offset(x, y)] = rule.sample(from[index], rule.kinds[index]);
      }
    }
  }

  static double step_plane(const Window& window, const Rule& rule, const Real* from, Real* to,
                           int z, const PlaneRing<Sample>& samples) {
    const Layout& layout = window.layout;
    const Sample* here = samples[z];
    const std::array<const Sample*, side_count> beside{
        here - 1,       here + 1,      here - window.pitch, here + window.pitch,
        samples[z - 1], samples[z + 1]};
    double inflow = 0;
    for (int y = window.owned.low[1]; y < window.owned.high[1]; ++y) {
      for (int x = window.owned.low[0]; x < window.owned.high[0]; ++x) {
        const Cell cell{x, y, z};
        const Index index = layout.index(cell);
        const int offset = window.offset(x, y);
        const unsigned faces = layout.faces(cell);
        const Sample& own = here[offset];
        typename Rule::Surroundings site{cell,
                                         index,
                                         from[index],
                                         rule.kinds[index],
                                         {own.temperature, {}},
                                         {own.conductivity, {}},
                                         {own.material, {}}};
        FD_UNROLL
        for (int side = 0; side < side_count; ++side) {
          const Sample& other = has_side(faces, side) ? own : beside[side][offset];
          site.temperature.beside[side] = other.temperature;
          site.conductivity.beside[side] = other.conductivity;
          site.material.beside[side] = other.material;
        }
        to[index] = rule(site, inflow);
      }
    }
    return inflow;
  }

  Layout layout_;
  std::vector<Box> tiles_;
  std::vector<PlaneRing<Sample>> samples_;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout& layout) {
  return std::make_unique<GeneralStepper<Rule>>(layout);
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout&);
FD_GENERAL_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cpu

// The general rule on the CPU. A run of cells in a row is conducted as vectors, as if all were on
// one stretch; those that are not are then stepped one by one.

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/stepper.hpp"
#include "kernels/cpu/tiling.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cpu {
namespace {

template <class Real>
class GeneralSweep {
  using Rule = GeneralRule<Real>;
  static constexpr int longest_run = 64;
  static constexpr int shortest_run = 4;
  using Rises = std::array<Real, longest_run + 2>;

 public:
  GeneralSweep(const Layout& layout, const Rule& rule, const Real* from, Real* to)
      : layout_(layout), rule_(rule), from_(from), to_(to) {}

  /// Returns the watts that the kinds' sources gave.
  double step(const Box& tile) {
    const int first_inner = std::max(tile.low[0], 1);
    const int end_inner = std::min(tile.high[0], layout_.cells[0] - 1);
    for (int x = first_inner; x < end_inner; ++x) {
      for (int end = 0; end < 2; ++end) along_x_[end].push_back(rule_.conduction(0, x)[end]);
    }
    double total = 0;
    for (int z = tile.low[2]; z < tile.high[2]; ++z) {
      for (int y = tile.low[1]; y < tile.high[1]; ++y) {
        inflow_ = 0;
        for (int x = tile.low[0]; x < tile.high[0];) {
          const int count = x >= first_inner ? std::min(end_inner - x, longest_run) : 0;
          if (count >= shortest_run) {
            step_run({x, y, z}, count, x - first_inner);
            x += count;
          } else {
            step_cell({x++, y, z});
          }
        }
        total += inflow_;
      }
    }
    return total;
  }

 private:
  void step_cell(const Cell& cell) {
    to_[layout_.index(cell)] =
        rule_(0, {gather_site(layout_, from_, rule_.kinds, cell)}, inflow_)[0];
  }

  /// Not numbers for the cells that are off the stretch.
  Rises rises(const typename Rule::Stretch& usual, Kind kind, Index first, int count) const {
    constexpr Real off = std::numeric_limits<Real>::quiet_NaN();
    const Real* states = from_ + first;
    const Kind* kinds = rule_.kinds + first;
    Rises found;
    Kind others = 0;
    for (int i = 0; i < count; ++i) others |= kinds[i] ^ kind;
    for (int i = 0; i < count; ++i) found[i] = usual.holds(states[i]) ? states[i] : off;
    if (usual.piece.curvature == 0) {
      for (int i = 0; i < count; ++i) found[i] = usual.piece.straight_rise(found[i]);
    } else {
      for (int i = 0; i < count; ++i) found[i] = usual.piece.curved_rise(found[i]);
    }
    for (int i = 0; others != 0 && i < count; ++i) found[i] = kinds[i] == kind ? found[i] : off;
    return found;
  }

  void step_run(Cell cell, int count, int first_spacing) {
    const Index first = layout_.index(cell);
    const Real* states = from_ + first;
    const Kind kind = rule_.kinds[first + count / 2];
    const typename Rule::Stretch usual = rule_.stretch(states[count / 2], kind);
    const auto along_y = rule_.conduction(1, cell[1]);
    const auto along_z = rule_.conduction(2, cell[2]);
    const Real* west = &along_x_[0][first_spacing];
    const Real* east = &along_x_[1][first_spacing];

    const Rises own = rises(usual, kind, first - 1, count + 2);
    const auto row = [&](int side) {
      return rises(usual, kind, layout_.index(layout_.neighbour(cell, side)), count);
    };
    const std::array<Rises, 4> rows{row(2), row(3), row(4), row(5)};
    std::array<Real, longest_run> sums;
    for (int i = 0; i < count; ++i) {
      sums[i] = Rule::conduct(
          0, usual,
          {own[i + 1], {own[i], own[i + 2], rows[0][i], rows[1][i], rows[2][i], rows[3][i]}},
          {{{west[i], east[i]}, along_y, along_z}});
    }
    for (int i = 0; i < count; ++i, ++cell[0]) {
      if (std::isnan(sums[i]) || !usual.is_plain()) {
        step_cell(cell);
        continue;
      }
      to_[first + i] =
          rule_.finish(0, sums[i], usual, {cell, first + i, states[i], own[i + 1], kind}, inflow_);
    }
  }

  Layout layout_;
  Rule rule_;
  const Real* from_;
  Real* to_;
  std::array<std::vector<Real>, 2> along_x_;
  Real inflow_ = 0;
};

template <class Rule, class Real = typename Rule::Real>
class GeneralStepper final : public Stepper<Rule> {
 public:
  GeneralStepper(const Layout& layout, const Box& box)
      : layout_(layout), tiles_(plan_tiles(layout, box, 1, 4 * sizeof(Real)).tiles) {}

  Kernel kernel() const override { return Kernel::tiled; }
  int depth(Index /*remaining*/) const override { return 1; }
  bool can_take(int steps) const override { return steps == 1; }

  void pass(const Rule& rule, int /*steps*/, const Real* from, Real* to, Tally& inflow) override {
    share_tiles(tiles_, inflow, [&](const Box& tile, int /*thread*/) {
      const FlushSubnormals flush;
      double gained = 0;
      vectorised([&] { gained = GeneralSweep<Real>(layout_, rule, from, to).step(tile); });
      return gained;
    });
  }

 private:
  Layout layout_;
  std::vector<Box> tiles_;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout& layout, const Box& box) {
  return std::make_unique<GeneralStepper<Rule>>(layout, box);
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout&, const Box&);
FD_GENERAL_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cpu

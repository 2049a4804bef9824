#pragma once

#include "kernels/cpu/window.hpp"
#include "kernels/physics/composite_rule.hpp"

namespace fdsolve::cpu {

/// Steps planes of a window by the composite rule. A plane's coefficients are looked up once, into
/// arrays that every step of the pass then reads as vectors. Margins are void.
template <class Real>
class CompositeSweep {
 public:
  using Rule = CompositeRule<Real>;
  static constexpr int deepest = 6;
  static constexpr int planes(int depth) { return 2 * depth + 1 + 4 * (depth + 2); }

  void start(const Window& window, const Rule& /*rule*/) {
    const auto reset = [&](auto& ring, int count) {
      ring.reset(window, count);
      ring.clear();
    };
    reset(kinds_, window.depth + 2);
    reset(rate_, window.depth + 2);
    for (PlaneRing<Real>& ring : conductance_) reset(ring, window.depth + 2);
    reset(heat_, 1);
    heated_.resize(window.depth + 2);
  }

  /// Looks up plane `z`: its faces to the west, the south and below. The window's ends have none.
  void arrive(const Window& window, const Rule& rule, int z) {
    Kind* kinds = kinds_[z];
    Real* down = conductance_[2][z];
    if (z >= window.box.high[2]) {
      std::fill_n(down, window.plane_size(), Real{0});
      return;
    }
    window.load(rule.kinds, z, kinds);
    const Kind* below = kinds_[z - 1];
    Real* west = conductance_[0][z];
    Real* south = conductance_[1][z];
    Real* rate = rate_[z];
    std::vector<Heated>& heated = heated_in(z);
    heated.clear();
    const Rule own = rule;
    const int pitch = window.pitch;
    for (int y = window.box.low[1]; y < window.box.high[1]; ++y) {
      const int row = window.row(y);
      const int end = row + window.box.size(0);
      Kind highest = 0;
      for (int i = row; i < end; ++i) {
        const Kind kind = kinds[i];
        west[i] = own.conductance(0, kind, kinds[i - 1]);
        south[i] = own.conductance(1, kind, kinds[i - pitch]);
        down[i] = own.conductance(2, kind, below[i]);
        rate[i] = own.rate(kind);
        highest = std::max(highest, kind);
      }
      if (highest >= own.heat.first_heated) list_heated(window, own, y, z, heated);
    }
  }

  /// Takes plane `z` from `step` steps to one more. The result replaces `below`.
  double step(const Window& window, const Rule& rule, int step, int z, Real* below,
              const Real* centre, const Real* above, Prefetcher<Real>& prefetcher) {
    Real* heat = heat_[0];
    double inflow = 0;
    for (const Heated& cell : heated_in(z)) {
      heat[cell.offset] = rule.heat(step, cell.kind, cell.index, centre[cell.offset]);
      if (cell.is_owned) inflow += heat[cell.offset];
    }
    const int pitch = window.pitch;
    const Real* west = conductance_[0][z];
    const Real* south = conductance_[1][z];
    const Real* down = conductance_[2][z];
    const Real* up = conductance_[2][z + 1];
    const Real* rate = rate_[z];
    sweep_rows(window, step + 1, prefetcher, below, [=](Index i) {
      return Rule::finish(
          Rule::from_below(down[i], below[i], centre[i]) + heat[i],
          {centre[i],
           {centre[i - 1], centre[i + 1], centre[i - pitch], centre[i + pitch], 0, above[i]}},
          {west[i], west[i + 1], south[i], south[i + pitch], 0, up[i]}, rate[i]);
    });
    for (const Heated& cell : heated_in(z)) heat[cell.offset] = 0;
    return inflow;
  }

 private:
  struct Heated {
    Index index;
    int offset;
    Kind kind;
    bool is_owned;
  };

  std::vector<Heated>& heated_in(int z) {
    const int count = static_cast<int>(heated_.size());
    return heated_[(z % count + count) % count];
  }

  void list_heated(const Window& window, const Rule& rule, int y, int z,
                   std::vector<Heated>& heated) const {
    const Layout& layout = window.layout;
    const Kind* kinds = kinds_[z];
    const Index line = layout.index({0, layout.fold(1, y), layout.fold(2, z)});
    for (int x = window.box.low[0]; x < window.box.high[0]; ++x) {
      const int offset = window.offset(x, y);
      if (kinds[offset] < rule.heat.first_heated) continue;
      heated.push_back(
          {line + layout.fold(0, x), offset, kinds[offset], window.owned.contains({x, y, z})});
    }
  }

  PlaneRing<Kind> kinds_;
  std::array<PlaneRing<Real>, 3> conductance_;
  PlaneRing<Real> rate_;
  PlaneRing<Real> heat_;
  std::vector<std::vector<Heated>> heated_;
};

}  // namespace fdsolve::cpu

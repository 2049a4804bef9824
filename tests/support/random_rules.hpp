#pragma once

#include <random>

#include "kernels/core/stepper.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve {

constexpr int random_kinds = 5;

/// Random values from 0 to 1 in the cells of a layout, and zeros in its padding.
template <class T>
std::vector<T> random_cells(const Layout& layout, unsigned seed, double scale = 1) {
  std::vector<T> values(layout.size());
#pragma omp parallel for if (layout.size() > 1 << 20)
  for (int z = 0; z < layout.cells[2]; ++z) {
    std::minstd_rand random(seed * 7919 + z + 1);
    random.discard(2);
    for (int y = 0; y < layout.cells[1]; ++y) {
      for (int x = 0; x < layout.cells[0]; ++x) {
        values[layout.index({x, y, z})] =
            static_cast<T>(scale * static_cast<double>(random()) / 0x1p31);
      }
    }
  }
  return values;
}

/// A stable rule with random coefficients, with its tables on a device. One seed gives the same
/// rule on any device.
template <class Rule>
struct RandomRule;

template <class Real>
struct RandomRule<UniformRule<Real>> {
  UniformRule<Real> rule{};

  RandomRule(Device /*device*/, const Layout& /*layout*/, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<Real> unit(0, 1);
    rule.centre_weight = 1;
    for (int side = 0; side < side_count; ++side) {
      rule.weight[side] = (1 + unit(random)) / 13;
      rule.centre_weight -= rule.weight[side];
      rule.ghost_scale[side] = 2 * unit(random) - 1;
    }
    for (auto& forcing : rule.forcing) {
      forcing.source = unit(random) / 1000;
      for (Real& offset : forcing.ghost_offset) offset = unit(random);
    }
  }
};

template <class Real>
struct RandomRule<CompositeRule<Real>> {
  using Rule = CompositeRule<Real>;

  Buffer<Kind> kinds;
  Buffer<typename Rule::Pair> pairs;
  Buffer<typename KindHeat<Real>::Law> laws;
  Buffer<Real> cell_gain;
  Rule rule{};

  /// Kind 0 is a void and kinds from 3 on are heated. Odd seeds have a source in every cell.
  RandomRule(Device device, const Layout& layout, unsigned seed, int count = random_kinds)
      : kinds(device, random_cells<Kind>(layout, seed + 1, count)) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<Real> unit(0, 1);
    std::vector<typename Rule::Pair> table(count * count);
    for (int first = 1; first < count; ++first) {
      table[first * count].rate = (1 + unit(random)) / 14;
      for (int second = 1; second <= first; ++second) {
        table[first * count + second].conductance = {unit(random), unit(random), unit(random)};
        table[second * count + first] = table[first * count + second];
      }
    }
    std::vector<typename KindHeat<Real>::Law> heat(max_depth * count);
    for (int i = 0; i < std::ssize(heat); ++i) {
      if (i % count >= 3) heat[i] = {unit(random), unit(random)};
    }
    pairs = {device, table};
    laws = {device, heat};
    if (seed % 2 == 1) {
      std::vector<Real> gain = random_cells<Real>(layout, seed + 2);
      const std::vector<Kind> cells = kinds.download();
      for (std::size_t i = 0; i < gain.size(); ++i) gain[i] *= cells[i] >= 3 ? 1 : 0;
      cell_gain = {device, gain};
    }
    rule = {kinds.data(), count, pairs.data(), {3, laws.data(), count, cell_gain.data()}};
  }
};

}  // namespace fdsolve

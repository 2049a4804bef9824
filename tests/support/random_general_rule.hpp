#pragma once

#include "solver/heat/spacings.hpp"
#include "tests/support/random_rules.hpp"

namespace fdsolve {

/// Kind 0 is a void, and kinds from 3 on are heated. Materials 1 and 2 have a curved and a straight
/// stretch that holds nearly all states; material 3's anisotropy changes on heating. Seeds that
/// divide by 3 mix the kinds, and the others leave whole tiles of one.
template <class Real>
struct RandomRule<GeneralRule<Real>> {
  using Rule = GeneralRule<Real>;

  RandomRule<CompositeRule<Real>> heat;
  Spacings<Real> spacings;
  Buffer<typename Rule::KindEntry> kind_entries;
  Buffer<typename Rule::MaterialEntry> materials;
  Buffer<CurveSegment<Real>> segments;
  Buffer<Real> contacts;
  Rule rule{};

  RandomRule(Device device, const Layout& layout, unsigned seed)
      : heat(device, layout, seed),
        spacings(random_grid(layout, seed), Domain(layout.cells, layout.periodic, 1), device) {
    if (seed % 3 != 0) {
      std::vector<Kind> kinds = heat.kinds.download();
      const std::vector<Real> chance = random_cells<Real>(layout, seed + 3);
      for (std::size_t i = 0; i < kinds.size(); ++i) {
        if (chance[i] > 1e-4) kinds[i] = static_cast<Kind>(1 + seed % 4);
      }
      heat.kinds.upload(kinds);
    }
    constexpr Real endless = std::numeric_limits<Real>::infinity();
    const auto segment = [](Real start, Real end, Real curvature, Real slope) {
      return CurveSegment<Real>{{start, start, 1, curvature, 1, slope, end, end},
                                {1, 0.5, 0.25},
                                {slope, slope / 2, slope / 4}};
    };
    segments = {device, std::vector{CurveSegment<Real>{{0, 0, 1, 0, 0, 0, endless, endless}},
                                    segment(0, 1e-4, 0, 0), segment(1e-4, 0.9999, 0.3, 0.2),
                                    segment(0.9999, endless, 0, 0), segment(0, 0.9999, 0, -0.3),
                                    segment(0.9999, endless, 0, 0)}};
    kind_entries = {device, std::vector<typename Rule::KindEntry>{
                                {0, 0, 1}, {1, 1, 3}, {2, 4, 2}, {1, 1, 3}, {3, 4, 2}}};
    materials = {device,
                 std::vector<typename Rule::MaterialEntry>{
                     {}, {{1, 0.5, 0.25}, 0.1}, {{1, 0.5, 0.25}, 0.07}, {{-1, -1, -1}, 0.05}}};
    contacts = {device, std::vector<Real>(16, 0.3)};
    rule = {heat.kinds.data(), kind_entries.data(), materials.data(), segments.data(), 4,
            contacts.data(),   spacings.view(),     heat.rule.heat};
  }

  static Grid random_grid(const Layout& layout, unsigned seed) {
    std::mt19937 random(seed);
    Grid grid{.periodic = layout.periodic};
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> edges{0};
      for (int cell = 0; cell < layout.cells[axis]; ++cell)
        edges.push_back(edges.back() + std::uniform_real_distribution(1.0, 2.0)(random));
      grid.axes[axis] = Axis(edges);
    }
    return grid;
  }
};

}  // namespace fdsolve

#pragma once

#include "kernels/core/stepper.hpp"
#include "kernels/physics/neighbourhood.hpp"
#include "solver/parallel/domain.hpp"

namespace fdsolve {

/// 0 if a slab is too thin to have an interior. A pass takes a few layers to get going, so thicker
/// edges waste no more than thin ones.
inline int edge_thickness(int layers, int halo) {
  return layers < 3 * halo ? 0 : std::max(halo, layers / 8);
}

/// Steps a rank's slab: its interior while the halos arrive, and then the edges that need them.
template <class Rule, class Real = typename Rule::Real>
class SlabStepper {
 public:
  SlabStepper(Device device, Kernel kernel, const Domain& domain, int kind_count)
      : device_(device), domain_(domain) {
    const auto make = [&](const Box& box) {
      return make_stepper<Rule>(device, kernel, domain.layout(), box, kind_count);
    };
    const int axis = domain.axis();
    Box interior = domain.owned();
    const int thickness = edge_thickness(interior.size(axis), domain.halo());
    if (domain.neighbours().exist() && (thickness == 0 || kernel == Kernel::texture)) {
      edges_.push_back(make(interior));
    } else {
      for (int side = 0; side < 2; ++side) {
        if (!domain.neighbours().has(side)) continue;
        edges_.push_back(make(domain.rim(side, thickness)));
        side == 0 ? interior.low[axis] += thickness : interior.high[axis] -= thickness;
      }
      interior_ = make(interior);
    }
    agree_on_depths();
  }

  Kernel kernel() const { return largest().kernel(); }

  /// The same on all ranks.
  int depth(Index remaining) const { return depths_[std::min<Index>(remaining, planned_steps)]; }

  void pass(const Rule& rule, int steps, Real* from, Real* to, Tally& inflow) {
    domain_.exchange(device_, from, sizeof(Real), steps, [&] {
      if (interior_) interior_->pass(rule, steps, from, to, inflow);
    });
    for (const auto& edge : edges_) edge->pass(rule, steps, from, to, inflow);
  }

 private:
  /// Steppers take their usual depth when so many steps remain.
  static constexpr int planned_steps = 8 * max_depth;

  const Stepper<Rule>& largest() const { return interior_ ? *interior_ : *edges_.front(); }

  /// The least that any rank would like, or else the next below that every stepper can take.
  void agree_on_depths() {
    std::vector<int> refusals(max_depth + 1);
    for (int steps = 2; steps <= max_depth; ++steps) {
      const auto refuses = [&](const auto& stepper) { return !stepper->can_take(steps); };
      const bool is_too_deep = domain_.neighbours().exist() && steps > domain_.halo();
      refusals[steps] =
          is_too_deep || !largest().can_take(steps) || std::ranges::any_of(edges_, refuses) ? 1 : 0;
    }
    for (int remaining = 1; remaining <= planned_steps; ++remaining)
      depths_[remaining] = largest().depth(remaining < planned_steps ? remaining : Index{1} << 40);
    ranks::merge_each(refusals, ranks::add);
    ranks::merge_each(depths_, ranks::keep_least);
    for (int& steps : depths_) {
      while (refusals[steps] > 0) --steps;
    }
  }

  Device device_;
  const Domain& domain_;
  std::unique_ptr<Stepper<Rule>> interior_;
  std::vector<std::unique_ptr<Stepper<Rule>>> edges_;
  std::vector<int> depths_ = std::vector<int>(planned_steps + 1);
};

}  // namespace fdsolve

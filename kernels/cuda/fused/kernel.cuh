#pragma once

#include <utility>

#include "kernels/cuda/fused/composite_march.cuh"
#include "kernels/cuda/fused/forms.hpp"
#include "kernels/cuda/fused/uniform_march.cuh"

namespace fdsolve::cuda {

/// The fused kernel in the form that row `Form` of the rule's tuning table gives.
template <class Rule, int Form>
__global__ void __launch_bounds__(tuning<Rule>[Form].shape.threads(),
                                  tuning<Rule>[Form].shape.blocks_per_processor)
    fused_steps(const __grid_constant__ FusedPlan plan, const __grid_constant__ Rule rule,
                const typename Rule::Real* from, typename Rule::Real* to, Sum* inflows) {
  using Real = typename Rule::Real;
  constexpr TunedShape tuned = tuning<Rule>[Form];
#if __CUDA_ARCH__ == 900
  constexpr bool is_compiled = true;
#else
  constexpr bool is_compiled = tuned.cards == Cards::all;
#endif
  if constexpr (is_compiled) {
    using March = std::conditional_t<Rule::reads_kinds, CompositeMarch<Real, tuned.shape>,
                                     UniformMarch<Real, tuned.shape>>;
    FusedSeat<Real, tuned.shape> seat(plan, from, to);
    follow_previous_kernel();
    March march(plan, rule, seat);
    seat.start_loading();
    add_to_block_slot(march.run(), inflows);
  }
}

template <class Rule>
std::vector<FusedKernel<Rule>> fused_kernels() {
  return []<int... Form>(std::integer_sequence<int, Form...>) {
    return std::vector<FusedKernel<Rule>>{fused_steps<Rule, Form>...};
  }(std::make_integer_sequence<int, tuning<Rule>.size()>{});
}

}  // namespace fdsolve::cuda

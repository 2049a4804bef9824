#pragma once

#include <vector>

#include "kernels/core/executor.hpp"
#include "kernels/cuda/fused/plan.hpp"
#include "kernels/physics/rules.hpp"

// The tuning table: every compiled form of the fused kernel, and what it costs.

namespace fdsolve::cuda {

/// Forms for `all` cards need at most 64 KiB of shared memory.
enum class Cards : std::uint8_t { all, hopper };

struct TunedShape {
  FusedShape shape;
  Cards cards;
  /// Nanoseconds in which a full multiprocessor of an H100 takes each of its blocks one plane
  /// further. `fdsolve-benchmark tune` measures it.
  double plane_time;
};

template <class Rule>
inline constexpr int tuning = 0;

template <>
inline constexpr auto tuning<UniformRule<float>> = std::to_array<TunedShape>({
    {{2, 16, 16, 1, 3}, Cards::all, 1020},
    {{4, 16, 16, 2, 2}, Cards::hopper, 1320},
    {{4, 32, 8, 2, 2, 4}, Cards::hopper, 1150},
    {{5, 16, 16, 4}, Cards::hopper, 1420},
    {{6, 16, 16, 4}, Cards::hopper, 1480},
});

template <>
inline constexpr auto tuning<UniformRule<double>> = std::to_array<TunedShape>({
    {{2, 32, 8, 2, 2}, Cards::all, 1020},
    {{4, 32, 8, 2, 2, 4}, Cards::hopper, 1150},
    {{4, 32, 8, 5, 1, 2}, Cards::hopper, 1350},
    {{4, 32, 12, 3, 1, 2}, Cards::hopper, 1200},
});

template <>
inline constexpr auto tuning<CompositeRule<float>> = std::to_array<TunedShape>({
    {{2, 16, 16, 2}, Cards::all, 1200},
    {{3, 16, 16, 2, 1, 2}, Cards::hopper, 930},
});

template <>
inline constexpr auto tuning<CompositeRule<double>> = std::to_array<TunedShape>({
    {{2, 16, 16, 2}, Cards::all, 1200},
    {{2, 32, 8, 3, 1, 2}, Cards::hopper, 1050},
    {{3, 16, 16, 2, 1, 2}, Cards::hopper, 880},
});

template <class Rule>
using FusedKernel = void (*)(FusedPlan, Rule, const typename Rule::Real*, typename Rule::Real*,
                             Sum*);

/// One for each row of the table.
template <class Rule>
std::vector<FusedKernel<Rule>> fused_kernels();

}  // namespace fdsolve::cuda

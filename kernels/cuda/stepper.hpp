#pragma once

#include "kernels/core/stepper.hpp"

// The CUDA side of kernels/core/stepper.hpp.
namespace fdsolve::cuda {

std::string why_unfit(Kernel kernel, const Layout& layout);

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_stepper(Kernel kernel, const Layout& layout, const Box& box,
                                            int kind_count);

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout& layout, const Box& box);

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_texture_stepper(const Layout& layout, const Box& box);

/// Null unless the grid is small.
template <class Rule>
std::unique_ptr<Stepper<Rule>> make_brick_stepper(const Layout& layout, const Box& box);

}  // namespace fdsolve::cuda

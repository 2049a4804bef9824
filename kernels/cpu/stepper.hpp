#pragma once

#include "kernels/core/stepper.hpp"

// The CPU side of kernels/core/stepper.hpp.
namespace fdsolve::cpu {

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_stepper(Kernel kernel, const Layout& layout, const Box& box,
                                            int kind_count);

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout& layout, const Box& box);

}  // namespace fdsolve::cpu

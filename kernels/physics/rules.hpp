#pragma once

#include "kernels/physics/composite_rule.hpp"
#include "kernels/physics/general_rule.hpp"
#include "kernels/physics/uniform_rule.hpp"

// The step rules that each back end instantiates its steppers for. The linear ones can be fused.
#define FD_LINEAR_RULES(X) \
  X(UniformRule<float>)    \
  X(UniformRule<double>)   \
  X(CompositeRule<float>)  \
  X(CompositeRule<double>)

#define FD_GENERAL_RULES(X) \
  X(GeneralRule<float>)     \
  X(GeneralRule<double>)

namespace fdsolve {

template <class Rule>
constexpr bool is_general = std::is_same_v<Rule, GeneralRule<typename Rule::Real>>;

}  // namespace fdsolve

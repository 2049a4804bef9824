#pragma once

#include "solver/heat/problem.hpp"

namespace fdsolve {

/// The case's own method, or the one that is likely to meet its tolerance soonest.
Method choose_method(const Problem& problem, const Stiffness& stiffness);

/// The bytes a cell that a method or a steady solve takes, beside those of the state.
double extra_bytes(const Case& spec, Method method);
double steady_bytes(const Case& spec);

}  // namespace fdsolve

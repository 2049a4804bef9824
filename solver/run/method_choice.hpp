#pragma once

#include "solver/heat/problem.hpp"

namespace fdsolve {

/// The case's own method, or the one that is likely to meet its tolerance soonest.
Method choose_method(const Problem& problem, const Stiffness& stiffness, Device device);

/// A rough guess, for an H100 or for two processor cores.
double estimate_seconds(const Problem& problem, const Stiffness& stiffness, Device device,
                        Method method);

/// The bytes a cell that a method or a steady solve takes, beside those of the state.
double extra_bytes(const Case& spec, Method method);
double steady_bytes(const Case& spec);

}  // namespace fdsolve

#pragma once

#include "solver/heat/problem.hpp"

namespace fdsolve {

/// The case's own method, or the one that is likely to meet its tolerance soonest.
Method choose_method(const Problem& problem, const Stiffness& stiffness, Device device);

/// A rough guess, for an H100 or for two processor cores.
double estimate_seconds(const Problem& problem, const Stiffness& stiffness, Device device,
                        Method method);

}  // namespace fdsolve

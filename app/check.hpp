#pragma once

#include "solver/model/case.hpp"

namespace fdsolve {

/// Sets a case up on the CPU, which refuses what a run would, and prints what the run would do.
void check_case(const Case& spec);

}  // namespace fdsolve

#pragma once

#include "solver/model/case.hpp"

namespace fdsolve {

/// For each part of a case that a restart must not change, a short text that changes if it does.
/// They follow the values and not their spelling, nor where the files are. Checkpoints store them,
/// so how they are taken is part of the checkpoint format.
std::map<std::string, std::string> take_fingerprints(const Case& spec);

}  // namespace fdsolve

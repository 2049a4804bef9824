#pragma once

#include "solver/parallel/neighbours.hpp"

namespace fdsolve {

/// `Neighbours::trade` for a GPU whose memory MPI cannot read.
void trade_through_host(const Neighbours& neighbours, const BySide<Block>& sent,
                        const BySide<Block>& received);

}  // namespace fdsolve

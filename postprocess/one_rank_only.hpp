#pragma once

#include "solver/model/input_error.hpp"
#include "solver/parallel/ranks.hpp"

namespace fdsolve {

inline void require_one_rank(const Origin& origin, const char* analysis) {
  if (ranks::count() == 1) return;
  origin.refuse(
      "{} cannot be shared among MPI ranks. Leave it out, and find it afterwards on one rank, with "
      "a checkpoint as `initial` and `solve: {{steps: 0}}`",
      analysis);
}

}  // namespace fdsolve

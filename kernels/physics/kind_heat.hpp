#pragma once

#include <cmath>

#include "kernels/physics/neighbourhood.hpp"

namespace fdsolve {

/// The heat from the boundaries and sources that are folded into the kinds of cells.
template <class Real>
struct KindHeat {
  struct Law {
    Real gain;
    Real loss;
  };

  int first_heated;  ///< Lower kinds have laws of zero, and no gain by cell.
  const Law* laws;   ///< [step][kind], with the steps of a pass `step_stride` apart.
  int step_stride;
  const Real* cell_gain;  ///< Sources that differ from cell to cell, or null.

  FD_INLINE Real operator()(int step, int kind, Index index, Real value) const {
    const Law& law = laws[step * step_stride + kind];
    const Real linear = std::fma(-look_up(law.loss), value, look_up(law.gain));
    return cell_gain != nullptr ? linear + look_up(cell_gain[index]) : linear;
  }
};

}  // namespace fdsolve

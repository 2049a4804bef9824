#pragma once

#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// What a run remembers of its heat, in joules.
struct EnergyLedger {
  double added = 0;     ///< By boundaries and sources.
  double missed = 0;    ///< By beams, beside the solid or through it.
  double turnover = 0;  ///< `added`, counted without its sign from one batch of steps to the next.
  double initial_reference = 0;
  double initial_content = 0;  ///< Above that at `initial_reference`.
  double initial_unevenness = 0;

  static EnergyLedger open(const Problem& problem, const HeatState& state);

  void enter(double more_added, double more_missed) {
    added += more_added;
    turnover += std::fabs(more_added);
    missed += more_missed;
  }
};

struct EnergyBalance {
  double added;
  double stored;
  double missed;
  double imbalance;
};

/// `passing` is an estimate of the heat that came in and went out again.
EnergyBalance balance(const Problem& problem, const HeatState& state, const EnergyLedger& ledger,
                      double passing);

}  // namespace fdsolve

#pragma once

#include <vector>

#include "kernels/core/stepper.hpp"
#include "kernels/cuda/fused/plan.hpp"

namespace fdsolve::cuda {

/// One way to launch the fused kernel on a grid.
struct FusedChoice {
  int form;  ///< The row of the tuning table.
  FusedShape shape;
  FusedPlan plan;
  int shared_bytes;
  int resident_clusters;  ///< How many the card runs at once.
  double pass_time;       ///< Predicted, in nanoseconds on an H100.
};

/// All the forms, cluster sizes and useful runs that this card can launch on a box.
template <class Rule>
std::vector<FusedChoice> fused_choices(const Layout& layout, const Box& box, int kind_count);

/// A stepper that takes the quickest of `choices` for each number of steps.
template <class Rule>
std::unique_ptr<Stepper<Rule>> make_fused_stepper(const Layout& layout, const Box& box,
                                                  const std::vector<FusedChoice>& choices,
                                                  bool may_use_tiled);

}  // namespace fdsolve::cuda

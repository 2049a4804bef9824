// Times the forms of the fused GPU kernel on a grid, to fill and to check the tuning table.

#include <fmt/format.h>

#include <map>

#include "benchmarks/suites.hpp"
#include "benchmarks/timing.hpp"
#include "kernels/cuda/fused/choices.hpp"
#include "tests/support/random_rules.hpp"

namespace fdsolve {
namespace {

constexpr int runs_tried = 4;  ///< For each form and cluster size: those predicted to be best.

template <class Rule>
RandomRule<Rule> typical_rule(const Layout& layout) {
  if constexpr (Rule::reads_kinds) {
    return {Device::cuda, layout, 0, 3};
  } else {
    return {Device::cuda, layout, 0};
  }
}

template <class Rule, class Real = typename Rule::Real>
void tune_rule(const char* name, const Cell& cells) {
  const Layout layout = Layout::padded(cells, {});
  const RandomRule<Rule> random = typical_rule<Rule>(layout);
  std::array fields{Buffer<Real>(Device::cuda, random_cells<Real>(layout, 1)),
                    Buffer<Real>(Device::cuda, layout.size())};
  Tally inflow(Device::cuda);
  auto choices = cuda::fused_choices<Rule>(layout, layout.box(), 3);
  std::ranges::sort(choices, {}, &cuda::FusedChoice::pass_time);
  std::map<std::pair<int, int>, int> tried;
  for (const cuda::FusedChoice& choice : choices) {
    if (++tried[{choice.form, choice.plan.cluster_size}] > runs_tried) continue;
    const auto stepper = cuda::make_fused_stepper<Rule>(layout, layout.box(), {choice}, false);
    const int calls = std::clamp(static_cast<int>(1e6 / choice.pass_time), 2, 50);
    const double seconds = median_seconds(Device::cuda, 3, calls, [&] {
      stepper->pass(random.rule, choice.shape.depth, fields[0].data(), fields[1].data(), inflow);
      std::swap(fields[0], fields[1]);
    });
    const cuda::FusedShape& shape = choice.shape;
    const cuda::FusedPlan& plan = choice.plan;
    fmt::print("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{:.0f},{:.0f},{:.1f}\n", name,
               cells[0], cells[1], cells[2], choice.form, shape.depth, shape.lanes_x, shape.lanes_y,
               shape.rows, shape.blocks_per_processor, plan.cluster_size, plan.x.count,
               plan.y.count,
               fmt::format("{}x{}+{}x{}", plan.runs.long_count, plan.runs.long_planes,
                           plan.runs.short_count, plan.runs.short_planes),
               choice.resident_clusters, choice.pass_time, seconds * 1e9,
               static_cast<double>(layout.box().count()) * shape.depth / seconds / 1e9);
  }
}

}  // namespace

void tune(const Cell& cells) {
  if constexpr (with_cuda) {
    fmt::print(
        "rule,nx,ny,nz,form,depth,lanes_x,lanes_y,rows,blocks,cluster,tiles_x,tiles_y,runs,"
        "resident,predicted_ns,measured_ns,gcells_per_s\n");
    tune_rule<UniformRule<double>>("uniform double", cells);
    tune_rule<UniformRule<float>>("uniform single", cells);
    tune_rule<CompositeRule<double>>("composite double", cells);
    tune_rule<CompositeRule<float>>("composite single", cells);
  }
}

}  // namespace fdsolve

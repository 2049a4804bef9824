// `kernel: fused`: chooses launches from the tuning table and the shape of the grid.

#include "kernels/cuda/fused/choices.hpp"
#include "kernels/cuda/fused/forms.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/stepper.hpp"

namespace fdsolve::cuda {
namespace {

// Measured on an H100, in nanoseconds and bytes.
constexpr double launch_time = 2500;
constexpr double block_start_time = 2500;
constexpr double bytes_per_nanosecond = 2750;

constexpr int static_shared_bytes = 512;

template <class Rule>
double memory_time(const Layout& layout) {
  const double bytes = 2 * sizeof(typename Rule::Real) + (Rule::reads_kinds ? 1 : 0);
  return static_cast<double>(layout.size()) * bytes / bytes_per_nanosecond;
}

template <class Rule>
double predict(const FusedChoice& choice) {
  const FusedPlan& plan = choice.plan;
  const bool single_run = plan.run >= plan.layout.cells[2] && !plan.layout.periodic[2];
  const double planes = plan.run + choice.shape.depth * (single_run ? 1 : 2);
  const auto waves = static_cast<double>(divide_up<Index>(plan.clusters(), choice.resident_clusters));
  const double compute = waves * (planes * tuning<Rule>[choice.form].plane_time + block_start_time);
  return launch_time + std::max(compute, memory_time<Rule>(plan.layout));
}

LaunchShape launch_shape(const FusedChoice& choice) {
  const FusedPlan& plan = choice.plan;
  return {plan.x.count, choice.shape.threads(), static_cast<std::size_t>(choice.shared_bytes), plan.y.count * plan.cluster_size,
          divide_up(plan.layout.cells[2], plan.run), plan.cluster_size, true};
}

template <class Kernel>
int count_resident_clusters(Kernel kernel, const FusedChoice& choice) {
  int count = 0;
  if (choice.plan.cluster_size == 1) {
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel, choice.shape.threads(),
                                                        choice.shared_bytes));
    return count * card().multiProcessorCount;
  }
  const LaunchConfig config(launch_shape(choice));
  check(cudaOccupancyMaxActiveClusters(&count, kernel, &config));
  return count;
}

/// Adds `whole` cut into the longest runs that fill one wave of clusters, two waves, and so on.
template <class Rule>
void add_runs(const FusedChoice& whole, std::vector<FusedChoice>& choices) {
  const int planes = whole.plan.layout.cells[2];
  const Index tiles = whole.plan.tiles();
  FusedChoice choice = whole;
  for (Index parts = 1; parts <= planes;) {
    choice.plan.run = divide_up(planes, static_cast<int>(parts));
    choice.pass_time = predict<Rule>(choice);
    choices.push_back(choice);
    const Index waves = divide_up<Index>(tiles * (parts + 1), whole.resident_clusters);
    if (choice.plan.run == 1 || (waves > 12 && parts >= 8)) break;
    parts = std::min<Index>(waves * whole.resident_clusters / tiles, planes);
  }
}

template <class Rule, class Real = typename Rule::Real>
class FusedStepper final : public Stepper<Rule> {
 public:
  FusedStepper(const Layout& layout, const std::vector<FusedChoice>& choices, bool may_use_tiled) {
    for (const FusedChoice& choice : choices) {
      auto& best = best_[choice.shape.depth];
      if (!best || choice.pass_time < best->pass_time) best = choice;
    }
    std::array<double, max_depth + 1> pass_time{};
    for (int steps = 1; steps <= max_depth; ++steps) {
      pass_time[steps] = best_[steps] ? best_[steps]->pass_time : infinity;
    }
    if (may_use_tiled || !best_[1]) {
      tiled_ = make_tiled_stepper<Rule>(layout);
      pass_time[1] = may_use_tiled ? launch_time + memory_time<Rule>(layout) : 1e30;
    }
    // The cheapest way to take each small number of steps, from those for smaller numbers.
    std::array<double, planned_steps + 1> total{};
    for (int steps = 1; steps <= planned_steps; ++steps) {
      total[steps] = infinity;
      for (int first = std::min(steps, max_depth); first >= 1; --first) {
        const double time = pass_time[first] + total[steps - first];
        if (time >= total[steps]) continue;
        total[steps] = time;
        first_depth_[steps] = first;
      }
    }
    for (int steps = 2; steps <= max_depth; ++steps) {
      if (pass_time[steps] / steps < pass_time[usual_depth_] / usual_depth_) usual_depth_ = steps;
    }
  }

  Kernel kernel() const override {
    return usual_depth_ == 1 && tiled_ ? Kernel::tiled : Kernel::fused;
  }

  int depth(Index remaining) const override {
    return remaining > planned_steps ? usual_depth_ : first_depth_[remaining];
  }

  void pass(const Rule& rule, int steps, const Real* from, Real* to, Tally& inflow) override {
    if (steps == 1 && tiled_) return tiled_->pass(rule, steps, from, to, inflow);
    const FusedChoice& choice = best_[steps].value();
    const FusedPlan& plan = choice.plan;
    launch(kernels_[choice.form], launch_shape(choice),
           plan, rule, from, to, inflow.slots(plan.blocks()));
  }

 private:
  static constexpr int planned_steps = 4 * max_depth;

  std::vector<FusedKernel<Rule>> kernels_ = fused_kernels<Rule>();
  std::array<std::optional<FusedChoice>, max_depth + 1> best_;
  std::unique_ptr<Stepper<Rule>> tiled_;
  std::array<int, planned_steps + 1> first_depth_{};
  int usual_depth_ = 1;
};

}  // namespace

template <class Rule>
std::vector<FusedChoice> fused_choices(const Layout& layout, int kind_count) {
  const bool is_hopper = card().major == 9 && has_clusters();
  const auto kernels = fused_kernels<Rule>();
  std::vector<FusedChoice> choices;
  for (int form = 0; form < static_cast<int>(kernels.size()); ++form) {
    const auto& [shape, cards, plane_time] = tuning<Rule>[form];
    const int table_bytes = Rule::reads_kinds ? pair_table_values(kind_count) * sizeof(typename Rule::Real) : 0;
    const int shared_bytes = shape.shared_bytes() + table_bytes;
    const int room = static_cast<int>(card().sharedMemPerBlockOptin) - static_shared_bytes;
    if ((cards == Cards::hopper && !is_hopper) || shared_bytes > room) continue;
    check(cudaFuncSetAttribute(kernels[form], cudaFuncAttributeMaxDynamicSharedMemorySize,
                               room));
    for (int size = 1; size <= shape.largest_cluster; ++size) {
      const auto plan = FusedPlan::make(layout, shape, pack_width<typename Rule::Real>, size);
      if (!plan) continue;
      FusedChoice whole{form, shape, *plan, shared_bytes, 0, 0};
      whole.resident_clusters = count_resident_clusters(kernels[form], whole);
      if (whole.resident_clusters > 0) add_runs<Rule>(whole, choices);
      if (plan->y.size >= layout.cells[1] + 2 * shape.depth) break;
    }
  }
  return choices;
}

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_fused_stepper(const Layout& layout,
                                                  const std::vector<FusedChoice>& choices,
                                                  bool may_use_tiled) {
  return std::make_unique<FusedStepper<Rule>>(layout, choices, may_use_tiled);
}

#define FD_INSTANTIATE(Rule)                                            \
  template std::vector<FusedChoice> fused_choices<Rule>(const Layout&, int); \
  template std::unique_ptr<Stepper<Rule>> make_fused_stepper(           \
      const Layout&, const std::vector<FusedChoice>&, bool);
FD_LINEAR_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda

// `kernel: fused`: chooses launches from the tuning table and the shape of the grid.

#include <set>

#include "kernels/cuda/fused/choices.hpp"
#include "kernels/cuda/fused/forms.hpp"
#include "kernels/cuda/pair_table.cuh"
#include "kernels/cuda/stepper.hpp"

namespace fdsolve::cuda {
namespace {

// Measured on an H100, in nanoseconds and bytes.
constexpr double launch_time = 2500;
constexpr double block_start_time = 2500;
constexpr double link_time = 150;  ///< What a cluster adds to a plane.
/// Where memory is the limit, tiles drift apart in a long run and no longer share their halos in
/// the L2 cache. Each plane past the first hundred slows the run by this share.
constexpr double drift_share = 0.001;
constexpr double unevenness = 0.15;
constexpr double bytes_per_nanosecond = 2750;

template <class Rule>
double memory_time(const Box& box) {
  const double bytes = 2 * sizeof(typename Rule::Real) + (Rule::reads_kinds ? 1 : 0);
  return static_cast<double>(box.count()) * bytes / bytes_per_nanosecond;
}

/// Plays through the order in which the card would start the clusters.
template <class Rule>
double predict(const FusedChoice& choice) {
  const FusedPlan& plan = choice.plan;
  const int lead_in =
      choice.shape.depth * (plan.layout.open_sides(plan.box, 2, plan.runs.count()) > 0 ? 2 : 1);
  const auto duration = [&](int planes) {
    const double plane_time =
        tuning<Rule>[choice.form].plane_time + (plan.cluster_size > 1 ? link_time : 0);
    const double drift =
        Rule::reads_kinds ? 0 : std::clamp(planes - 100, 0, 200) * drift_share / plan.cluster_size;
    return (planes + lead_in) * plane_time * (1 + drift) + block_start_time;
  };
  const Index places = choice.resident_clusters;
  const Index long_ones = plan.tiles() * plan.runs.long_count;
  const Index short_ones = plan.tiles() * plan.runs.short_count;
  const double long_time = duration(plan.runs.long_planes);
  const double short_time = duration(plan.runs.short_planes);
  // Some places are free a long run before the others, and start on the short ones.
  const Index early = (places - long_ones % places) % places;
  const Index full_waves = long_ones / places;
  const double early_start = static_cast<double>(full_waves) * long_time;
  double end = static_cast<double>(divide_up(long_ones, places)) * long_time;
  const Index left = short_ones - early * static_cast<Index>((end - early_start) / short_time);
  if (left > 0) {
    const double rounds = static_cast<double>(left) / static_cast<double>(places);
    end += (rounds + 0.5) * short_time;
  }
  // Tiles at faces are slower than the rest, which the last runs cannot even out.
  end += unevenness *
         (short_ones > 0
              ? std::max(short_time, long_time - short_time * static_cast<double>(short_ones) /
                                                     static_cast<double>(places))
              : long_time);
  return launch_time + std::max(end, memory_time<Rule>(plan.box));
}

LaunchShape launch_shape(const FusedChoice& choice) {
  const FusedPlan& plan = choice.plan;
  return {plan.x.count,
          choice.shape.threads(),
          static_cast<std::size_t>(choice.shared_bytes),
          plan.tiles_y * plan.cluster_size,
          plan.runs.count(),
          plan.cluster_size,
          true};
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

/// Adds `whole` with its planes cut in the few ways that promise most.
template <class Rule>
void add_runs(const FusedChoice& whole, std::vector<FusedChoice>& choices) {
  constexpr std::size_t kept = 4;
  const int planes = whole.plan.box.size(2);
  std::vector<FusedChoice> cuts;
  const auto consider = [&](const Runs& runs) {
    FusedChoice& cut = cuts.emplace_back(whole);
    cut.plan.runs = runs;
    cut.pass_time = predict<Rule>(cut);
  };
  const Index most_runs =
      std::min<Index>(planes, 8 + planes / 80 + 4 * whole.resident_clusters / whole.plan.tiles());
  for (int count = 1; count <= most_runs; ++count) {
    const int length = divide_up(planes, count);
    if (divide_up(planes, length) != count) continue;
    consider({count, length, 0, 0});
    for (int short_count = 1; short_count <= 3 && count <= 12; ++short_count) {
      for (int short_planes = 8; short_planes * (short_count + 2 * count) <= planes;
           short_planes += 2 + short_planes / 6) {
        const int long_planes = divide_up(planes - short_count * short_planes, count);
        if (count * long_planes + (short_count - 1) * short_planes < planes)
          consider({count, long_planes, short_count, short_planes});
      }
    }
  }
  // The best for each number of long runs, so that the benchmark has real alternatives to time.
  std::ranges::sort(cuts, {}, &FusedChoice::pass_time);
  std::set<std::pair<int, bool>> seen;
  for (const FusedChoice& cut : cuts) {
    if (seen.size() < kept &&
        seen.emplace(cut.plan.runs.long_count, cut.plan.runs.short_count > 0).second)
      choices.push_back(cut);
  }
}

template <class Rule, class Real = typename Rule::Real>
class FusedStepper final : public Stepper<Rule> {
 public:
  FusedStepper(const Layout& layout, const Box& box, const std::vector<FusedChoice>& choices,
               bool may_use_tiled) {
    for (const FusedChoice& choice : choices) {
      auto& best = best_[choice.shape.depth];
      if (!best || choice.pass_time < best->pass_time) best = choice;
    }
    std::array<double, max_depth + 1> pass_time{};
    for (int steps = 1; steps <= max_depth; ++steps) {
      pass_time[steps] = best_[steps] ? best_[steps]->pass_time : infinity;
    }
    if (may_use_tiled || !best_[1]) {
      tiled_ = make_tiled_stepper<Rule>(layout, box);
      pass_time[1] = may_use_tiled ? launch_time + memory_time<Rule>(box) : 1e30;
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

  bool can_take(int steps) const override { return steps == 1 || best_[steps].has_value(); }

  void pass(const Rule& rule, int steps, const Real* from, Real* to, Tally& inflow) override {
    if (steps == 1 && tiled_) return tiled_->pass(rule, steps, from, to, inflow);
    const FusedChoice& choice = best_[steps].value();
    const FusedPlan& plan = choice.plan;
    launch(kernels_[choice.form], launch_shape(choice), plan, rule, from, to,
           inflow.slots(plan.blocks()));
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
std::vector<FusedChoice> fused_choices(const Layout& layout, const Box& box, int kind_count) {
  const bool is_hopper = card().major == 9 && has_clusters();
  const auto kernels = fused_kernels<Rule>();
  std::vector<FusedChoice> choices;
  for (int form = 0; form < static_cast<int>(kernels.size()); ++form) {
    const auto& [shape, cards, plane_time] = tuning<Rule>[form];
    const int table_bytes =
        Rule::reads_kinds ? pair_table_values(kind_count) * sizeof(typename Rule::Real) : 0;
    const int shared_bytes = shape.shared_bytes() + table_bytes;
    if ((cards == Cards::hopper && !is_hopper) || shared_bytes > shared_memory_room()) continue;
    allow_shared_memory(kernels[form]);
    for (int size = 1; size <= shape.largest_cluster; ++size) {
      const auto plan = FusedPlan::make(layout, box, shape, pack_width<typename Rule::Real>, size);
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
std::unique_ptr<Stepper<Rule>> make_fused_stepper(const Layout& layout, const Box& box,
                                                  const std::vector<FusedChoice>& choices,
                                                  bool may_use_tiled) {
  return std::make_unique<FusedStepper<Rule>>(layout, box, choices, may_use_tiled);
}

#define FD_INSTANTIATE(Rule)                                                             \
  template std::vector<FusedChoice> fused_choices<Rule>(const Layout&, const Box&, int); \
  template std::unique_ptr<Stepper<Rule>> make_fused_stepper(                            \
      const Layout&, const Box&, const std::vector<FusedChoice>&, bool);
FD_LINEAR_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda

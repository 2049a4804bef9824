// Fused steps for small grids, where a march along z would be mostly start-up. Each multiprocessor
// takes one brick of the grid, with its halo, through all the steps in shared memory.

#include <utility>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/stepper.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cuda {
namespace {

constexpr int most_threads = 1024;

struct BrickPlan {
  Layout layout;
  Cell counts;
  Cell size;    ///< Of the cells that a brick stores.
  Cell window;  ///< The largest, with its halo.

  int columns() const { return window[0] * window[1]; }
  /// A thread steps a column, and four warps run at once.
  Index work() const { return Index{round_up(columns(), 4 * warp_size)} * window[2]; }
};

template <class Rule>
std::size_t shared_bytes(const BrickPlan& plan) {
  return (2 * sizeof(typename Rule::Real) + (Rule::reads_kinds ? 1 : 0)) * plan.columns() *
         plan.window[2];
}

/// The cut into one wave of bricks that has the least work, if any fits.
template <class Rule>
std::optional<BrickPlan> plan_bricks(const Layout& layout, int depth) {
  const int most = card().multiProcessorCount;
  std::optional<BrickPlan> best;
  for (int along_x = 1; along_x <= most; ++along_x) {
    for (int along_y = 1; along_x * along_y <= most; ++along_y) {
      BrickPlan plan{layout, {along_x, along_y, most / (along_x * along_y)}, {}, {}};
      for (int axis = 0; axis < 3; ++axis) {
        plan.size[axis] = divide_up(layout.cells[axis], plan.counts[axis]);
        plan.counts[axis] = divide_up(layout.cells[axis], plan.size[axis]);
        plan.window[axis] =
            plan.size[axis] +
            depth * (layout.periodic[axis] ? 2 : std::min(plan.counts[axis] - 1, 2));
      }
      const bool fits = Index{plan.window[0]} * plan.window[1] <= most_threads &&
                        std::cmp_less_equal(shared_bytes<Rule>(plan), shared_memory_room());
      if (fits && (!best || plan.work() < best->work())) best = plan;
    }
  }
  return best;
}

/// The cells of a block's brick that must be right with `halo` steps to go.
FD_DEVICE Box brick_with_halo(const BrickPlan& plan, int halo) {
  const std::array<unsigned, 3> brick{blockIdx.x, blockIdx.y, blockIdx.z};
  Box box;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = plan.layout.cells[axis];
    const int start = static_cast<int>(brick[axis]) * plan.size[axis];
    const int reach = plan.layout.periodic[axis] ? halo : 0;
    box.low[axis] = std::max(start - halo, -reach);
    box.high[axis] = std::min(std::min(start + plan.size[axis], cells) + halo, cells + reach);
  }
  return box;
}

/// A rule for one column and step. Its sites name only their z faces.
template <class Rule, class Real = typename Rule::Real>
struct ColumnRule {
  const Rule& rule;
  int step;

  FD_DEVICE ColumnRule(const Rule& its_rule, int its_step, unsigned /*faces*/)
      : rule(its_rule), step(its_step) {}
  FD_DEVICE Real operator()(const Site<Real>& site, Real& inflow) const {
    return rule(step, std::array{site}, inflow)[0];
  }
};

/// Most warps have a column at some face. So all take ghosts, which away from faces change nothing.
template <class Real>
struct ColumnRule<UniformRule<Real>, Real> {
  using Ghost = typename UniformRule<Real>::Ghost;

  const UniformRule<Real>& rule;
  int step;
  std::array<Ghost, 4> ghosts;
  Real loss = 0;

  FD_DEVICE ColumnRule(const UniformRule<Real>& its_rule, int its_step, unsigned faces)
      : rule(its_rule), step(its_step) {
#pragma unroll
    for (int side = 0; side < 4; ++side) {
      ghosts[side] = has_side(faces, side) ? rule.ghost(step, side) : Ghost{1, 0};
      loss += has_side(faces, side) ? rule.face_loss(side) : 0;
    }
  }

  FD_DEVICE Real operator()(Site<Real> site, Real& inflow) const {
#pragma unroll
    for (int side = 0; side < 4; ++side)
      site.values.beside[side] = ghosts[side].of(site.values.beside[side]);
    inflow = -loss * site.values.centre;
    site.faces &= 0x30;
    return rule(step, std::array{site}, inflow)[0];
  }
};

template <class Rule, class Real = typename Rule::Real>
__global__ void __launch_bounds__(most_threads)
    brick_steps(const __grid_constant__ BrickPlan plan, const __grid_constant__ Rule rule,
                int steps, const Real* from, Real* to, Sum* inflows) {
  extern __shared__ double brick_memory[];
  const Layout& layout = plan.layout;
  const Box window = brick_with_halo(plan, steps);
  const Box owned = brick_with_halo(plan, 0);
  const int row = window.size(0);
  const int plane = row * window.size(1);
  const int thread = static_cast<int>(threadIdx.x);
  Real* before = reinterpret_cast<Real*>(brick_memory) + thread;
  Real* after = before + plane * window.size(2);
  Kind* kinds = reinterpret_cast<Kind*>(after - thread + plane * window.size(2)) + thread;

  const int x = window.low[0] + thread % row;
  const int y = window.low[1] + thread / row;
  const Index column = layout.index({layout.fold(0, x), layout.fold(1, y), 0});
  const unsigned faces = layout.faces(0, x) | layout.faces(1, y);
  const bool is_owned = owned.contains({x, y, owned.low[2]});
  follow_previous_kernel();
  if (thread < plane) {
    int source = layout.fold(2, window.low[2]);
#pragma unroll 8
    for (int z = 0; z < window.size(2); ++z) {
      before[z * plane] = from[column + source * layout.plane()];
      if constexpr (Rule::reads_kinds)
        kinds[z * plane] = rule.kinds[column + source * layout.plane()];
      source = source + 1 == layout.cells[2] ? 0 : source + 1;
    }
  }

  const std::array<int, 4> beside{has_side(faces, 0) ? 0 : -1, has_side(faces, 1) ? 0 : 1,
                                  has_side(faces, 2) ? 0 : -row, has_side(faces, 3) ? 0 : row};
  double inflow = 0;
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    const Box needed = brick_with_halo(plan, steps - 1 - step);
    if (needed.contains({x, y, needed.low[2]})) {
      const ColumnRule<Rule> column_rule(rule, step, faces);
      const auto around = [&](const auto* own, auto below, auto centre, auto above) {
        return Neighbourhood<decltype(centre)>{
            centre, {own[beside[0]], own[beside[1]], own[beside[2]], own[beside[3]], below, above}};
      };
      int at = (needed.low[2] - window.low[2]) * plane;
      Real below = before[layout.outside(2, needed.low[2] - 1) ? at : at - plane];
      Real centre = before[at];
      Real gained = 0;
      const auto step_cell = [&](int z, unsigned z_faces) {
        const int up = has_side(z_faces, 5) ? at : at + plane;
        Site<Real> site{{}, 0, z_faces, around(before + at, below, centre, before[up]), {}};
        if constexpr (Rule::reads_kinds) {
          if (rule.heat.cell_gain != nullptr)
            site.index = column + layout.fold(2, z) * layout.plane();
          site.kinds = around(kinds + at, kinds[has_side(z_faces, 4) ? at : at - plane], kinds[at],
                              kinds[up]);
        }
        Real heat = 0;
        after[at] = column_rule(site, heat);
        if (z >= owned.low[2] && z < owned.high[2]) gained += heat;
        below = centre;
        centre = site.values.beside[5];
        at += plane;
      };
      step_cell(needed.low[2], layout.faces(2, needed.low[2]));
#pragma unroll 2
      for (int z = needed.low[2] + 1; z + 1 < needed.high[2]; ++z) step_cell(z, 0);
      if (needed.size(2) > 1) step_cell(needed.high[2] - 1, layout.faces(2, needed.high[2] - 1));
      if (is_owned) inflow += gained;
    }
    Real* const done = before;
    before = after;
    after = done;
  }
  if (is_owned) {
    for (int z = owned.low[2]; z < owned.high[2]; ++z)
      to[column + z * layout.plane()] = before[(z - window.low[2]) * plane];
  }
  add_to_block_slot(inflow, inflows);
}

template <class Rule, class Real = typename Rule::Real>
class BrickStepper final : public Stepper<Rule> {
 public:
  BrickStepper(const BrickPlan& plan, int depth) : plan_(plan), depth_(depth) {
    allow_shared_memory(brick_steps<Rule>);
  }

  Kernel kernel() const override { return Kernel::fused; }
  int depth(Index remaining) const override {
    return static_cast<int>(std::min<Index>(remaining, depth_));
  }

  void pass(const Rule& rule, int steps, const Real* from, Real* to, Tally& inflow) override {
    launch(brick_steps<Rule>,
           {plan_.counts[0], round_up(plan_.columns(), warp_size), shared_bytes<Rule>(plan_),
            plan_.counts[1], plan_.counts[2], 1, true},
           plan_, rule, steps, from, to, inflow.slots());
  }

 private:
  BrickPlan plan_;
  int depth_;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_brick_stepper(const Layout& layout) {
  // Each depth with the most work for which the launches that it saves pay for its halo.
  for (const auto& [depth, most_work] : {std::pair{8, 4000}, {4, 12000}}) {
    const std::optional<BrickPlan> plan = plan_bricks<Rule>(layout, depth);
    if (plan && plan->work() <= most_work)
      return std::make_unique<BrickStepper<Rule>>(*plan, depth);
  }
  return nullptr;
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_brick_stepper(const Layout&);
FD_LINEAR_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda

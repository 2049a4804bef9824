// Fused steps for small grids, where a march along z would be mostly start-up. Each multiprocessor
// takes one brick of the grid, with its halo, through all the steps in registers.

#include <utility>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/stepper.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cuda {
namespace {

/// A thread keeps a stack of this many cells along z in registers.
constexpr int low_stack = 2;
constexpr int high_stack = 20;

/// High stacks need more registers a thread.
FD_INLINE constexpr int threads_for(int height) { return height > 10 ? 512 : 1024; }

struct BrickPlan {
  Layout layout;
  Box box;
  int height;  ///< Of a stack.
  Cell counts;
  Cell size;    ///< Of the cells that a brick stores.
  Cell window;  ///< The largest, with its halo.

  Index threads() const { return Index{window[0]} * window[1] * divide_up(window[2], height); }
  /// Four warps run at once, and a stack's ends cost as much as two cells.
  Index work() const { return round_up<Index>(threads(), 4 * warp_size) * (height + 2); }
};

template <class Rule>
std::size_t shared_bytes(int height) {
  return (2 * sizeof(typename Rule::Real) + (Rule::reads_kinds ? 1 : 0)) * threads_for(height) *
         height;
}

/// The cut into one wave of bricks that has the least work, if any fits.
template <class Rule>
std::optional<BrickPlan> plan_bricks(const Layout& layout, const Box& box, int depth) {
  const int most = card().multiProcessorCount;
  std::optional<BrickPlan> best;
  for (const int height : {low_stack, high_stack}) {
    if (std::cmp_greater(shared_bytes<Rule>(height), shared_memory_room())) continue;
    for (int along_x = 1; along_x <= most; ++along_x) {
      for (int along_y = 1; along_x * along_y <= most; ++along_y) {
        BrickPlan plan{layout, box, height, {along_x, along_y, most / (along_x * along_y)}, {}, {}};
        for (int axis = 0; axis < 3; ++axis) {
          plan.size[axis] = divide_up(box.size(axis), plan.counts[axis]);
          plan.counts[axis] = divide_up(box.size(axis), plan.size[axis]);
          plan.window[axis] =
              plan.size[axis] + depth * layout.open_sides(box, axis, plan.counts[axis]);
        }
        if (plan.threads() <= threads_for(height) && (!best || plan.work() < best->work()))
          best = plan;
      }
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
    const int start = plan.box.low[axis] + static_cast<int>(brick[axis]) * plan.size[axis];
    const int reach = plan.layout.periodic[axis] ? halo : 0;
    box.low[axis] = std::max(start - halo, -reach);
    box.high[axis] =
        std::min(std::min(start + plan.size[axis], plan.box.high[axis]) + halo, cells + reach);
  }
  return box;
}

/// A thread's stack of cells. Shared memory is laid out [level in the stack][thread].
template <class Rule, int Height>
class Stack {
  using Real = typename Rule::Real;
  static constexpr int most_threads = threads_for(Height);
  static constexpr int set_size = Height * most_threads;

 public:
  FD_DEVICE Stack(const BrickPlan& plan, const Rule& rule, int steps)
      : layout_(plan.layout), rule_(rule) {
    const Box window = brick_with_halo(plan, steps);
    const Box owned = brick_with_halo(plan, 0);
    const int thread = static_cast<int>(threadIdx.x);
    const int row = thread / window.size(0);
    const int layer = row / window.size(1);
    const Cell first{window.low[0] + thread - row * window.size(0),
                     window.low[1] + row - layer * window.size(1), window.low[2] + layer * Height};
    const Cell last{first[0], first[1], first[2] + Height - 1};
    const Cell stride{1, window.size(0), window.size(0) * window.size(1)};
    int distance = 0;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      distance =
          std::max({distance, owned.low[axis] - last[axis], first[axis] + 1 - owned.high[axis]});
      // At the window's ends a cell is its own neighbour, as it is at a face.
      beside_[2 * axis] = thread - (first[axis] > window.low[axis] ? stride[axis] : 0);
      beside_[2 * axis + 1] = thread + (last[axis] + 1 < window.high[axis] ? stride[axis] : 0);
    }
    is_used_ = first[2] < window.high[2];
    useful_steps = is_used_ ? steps - distance : 0;
    first_index_ = static_cast<unsigned>(layout_.index(
        {layout_.fold(0, first[0]), layout_.fold(1, first[1]), layout_.fold(2, first[2])}));
    faces_ = layout_.faces(0, first[0]) | layout_.faces(1, first[1]) |
             (layout_.faces(2, first[2]) & 0x10);
    top_level_ = layout_.periodic[2] ? Height : layout_.cells[2] - 1 - first[2];
    if (distance > 0) return;
    const auto levels_below = [&](int z) {
      return (1U << std::clamp(z - first[2], 0, Height)) - 1;
    };
    owned_levels_ = levels_below(owned.high[2]) & ~levels_below(owned.low[2]);
  }

  int useful_steps;  ///< After these, no stored cell depends on the stack.

  FD_DEVICE void load(const Real* from) {
    if (!is_used_) return;
    for_each_level([&](int level, Index index) { values_[level] = from[index]; });
    if constexpr (Rule::reads_kinds) {
      for_each_level([&](int level, Index index) {
        kinds()[level * most_threads + threadIdx.x] = rule_.kinds[index];
      });
    }
    show(0);
  }

  FD_DEVICE void store(Real* to) const {
    if (owned_levels_ == 0) return;
    for_each_level([&](int level, Index index) {
      if (owns(level)) to[index] = values_[level];
    });
  }

  /// Returns the heat that entered the cells that the thread stores.
  FD_DEVICE Real advance(int step) {
    const Real* shown = shown_before(step);
    Real inflow = 0;
    Real below = shown[(Height - 1) * most_threads + beside_[4]];
    Real over_top = shown[beside_[5]];
    if (has_side(faces_, 4)) below = beyond_z(step, 4, 0, inflow);
    if (top_level_ < Height) {
#pragma unroll
      for (int level = 0; level < Height; ++level) {
        if ((1U << top_level_ >> level & 1U) == 0) continue;
        (level + 1 < Height ? values_[std::min(level + 1, Height - 1)] : over_top) =
            beyond_z(step, 5, level, inflow);
      }
    }
    // For each level in turn, before its value is replaced.
    const auto around = [&](int level) {
      const Real* plane = shown + level * most_threads;
      return Neighbourhood<Real>{
          values_[level],
          {plane[beside_[0]], plane[beside_[1]], plane[beside_[2]], plane[beside_[3]],
           std::exchange(below, values_[level]),
           level + 1 < Height ? values_[std::min(level + 1, Height - 1)] : over_top}};
    };
    if constexpr (Rule::reads_kinds) {
      step_kinds(step, around, inflow);
    } else {
      step_uniform(step, around, inflow);
    }
    show(step + 1);
    return inflow;
  }

 private:
  FD_DEVICE static Real* shown_before(int step) {
    extern __shared__ double brick_memory[];
    return reinterpret_cast<Real*>(brick_memory) + step % 2 * set_size;
  }
  FD_DEVICE static Kind* kinds() { return reinterpret_cast<Kind*>(shown_before(1) + set_size); }

  FD_DEVICE bool owns(int level) const { return (owned_levels_ >> level & 1U) != 0; }

  FD_DEVICE void show(int step) const {
#pragma unroll
    for (int level = 0; level < Height; ++level)
      shown_before(step)[level * most_threads + threadIdx.x] = values_[level];
  }

  /// Past the z_max face, any cell will do.
  template <class Visit>
  FD_DEVICE void for_each_level(const Visit& visit) const {
    const auto plane = static_cast<unsigned>(layout_.plane());
    const auto size = static_cast<unsigned>(layout_.size());
    unsigned index = first_index_;
#pragma unroll
    for (int level = 0; level < Height; ++level) {
      visit(level, index);
      index = std::min(index + plane, index + plane - size);  // Wraps round, as it is unsigned.
    }
  }

  FD_DEVICE Real beyond_z(int step, int side, int level, Real& inflow) const {
    if constexpr (Rule::reads_kinds) {
      return values_[level];
    } else {
      if (owns(level)) inflow -= rule_.face_loss(side) * values_[level];
      return rule_.ghost(step, side).of(values_[level]);
    }
  }

  /// Most warps have a stack at some face. So all take ghosts, which elsewhere change nothing.
  template <class Around>
  FD_DEVICE void step_uniform(int step, const Around& around, Real& inflow) {
    std::array<typename Rule::Ghost, 4> ghosts{{{1, 0}, {1, 0}, {1, 0}, {1, 0}}};
    Real loss = 0;
#pragma unroll
    for (int side = 0; side < 4; ++side) {
      if (!has_side(faces_, side)) continue;
      ghosts[side] = rule_.ghost(step, side);
      loss += rule_.face_loss(side);
    }
    if (loss != 0 && owned_levels_ != 0) {
      std::array<Real, 4> totals{};
#pragma unroll
      for (int level = 0; level < Height; ++level) {
        if (owns(level)) totals[level % 4] += values_[level];
      }
      inflow -= loss * ((totals[0] + totals[1]) + (totals[2] + totals[3]));
    }
#pragma unroll
    for (int level = 0; level < Height; ++level) {
      Neighbourhood<Real> values = around(level);
#pragma unroll
      for (int side = 0; side < 4; ++side)
        values.beside[side] = ghosts[side].of(values.beside[side]);
      values_[level] = rule_.weigh(step, values);
    }
  }

  template <class Around>
  FD_DEVICE void step_kinds(int step, const Around& around, Real& inflow) {
    for_each_level([&](int level, Index index) {
      const Kind* plane = kinds() + level * most_threads;
      const Kind* own = plane + threadIdx.x;
      const Neighbourhood<Kind> cell_kinds{
          *own,
          {plane[beside_[0]], plane[beside_[1]], plane[beside_[2]], plane[beside_[3]],
           level > 0 ? own[-most_threads] : plane[(Height - 1) * most_threads + beside_[4]],
           level + 1 < Height ? own[most_threads] : kinds()[beside_[5]]}};
      Real heat = 0;
      values_[level] =
          rule_(step, std::array{Site<Real>{{}, index, 0, around(level), cell_kinds}}, heat)[0];
      if (owns(level)) inflow += heat;
    });
  }

  const Layout& layout_;
  const Rule& rule_;
  std::array<Real, Height> values_{};
  std::array<int, side_count> beside_;  ///< The threads that hold the neighbours.
  unsigned first_index_;
  int top_level_;  ///< That of the grid's last plane.
  unsigned faces_;
  unsigned owned_levels_ = 0;
  bool is_used_;
};

template <class Rule, int Height, class Real = typename Rule::Real>
__global__ void __launch_bounds__(threads_for(Height))
    brick_steps(const __grid_constant__ BrickPlan plan, const __grid_constant__ Rule rule,
                int steps, const Real* from, Real* to, Sum* inflows) {
  Stack<Rule, Height> stack(plan, rule, steps);
  follow_previous_kernel();
  stack.load(from);
  double inflow = 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    if (step < stack.useful_steps) inflow += stack.advance(step);
  }
  stack.store(to);
  add_to_block_slot(inflow, inflows);
}

template <class Rule, class Real = typename Rule::Real>
class BrickStepper final : public Stepper<Rule> {
 public:
  BrickStepper(const BrickPlan& plan, int depth)
      : plan_(plan),
        depth_(depth),
        steps_(plan.height == low_stack ? brick_steps<Rule, low_stack>
                                        : brick_steps<Rule, high_stack>) {
    allow_shared_memory(steps_);
  }

  Kernel kernel() const override { return Kernel::fused; }
  int depth(Index remaining) const override {
    return static_cast<int>(std::min<Index>(remaining, depth_));
  }

  bool can_take(int steps) const override { return steps <= depth_; }

  void pass(const Rule& rule, int steps, const Real* from, Real* to, Tally& inflow) override {
    launch(steps_,
           {plan_.counts[0], round_up(static_cast<int>(plan_.threads()), warp_size),
            shared_bytes<Rule>(plan_.height), plan_.counts[1], plan_.counts[2], 1, true},
           plan_, rule, steps, from, to, inflow.slots());
  }

 private:
  BrickPlan plan_;
  int depth_;
  decltype(&brick_steps<Rule, low_stack>) steps_;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_brick_stepper(const Layout& layout, const Box& box) {
  // Each depth with the most work for which the launches that it saves pay for its halo.
  for (const auto& [depth, most_work] : {std::pair{8, 4000}, {4, 13000}, {3, 13000}}) {
    // By the whole grid, so that a thin box does not hold a large one to fewer steps.
    const std::optional<BrickPlan> whole = plan_bricks<Rule>(layout, layout.box(), depth);
    if (!whole || whole->work() > most_work) continue;
    if (const std::optional<BrickPlan> plan = plan_bricks<Rule>(layout, box, depth))
      return std::make_unique<BrickStepper<Rule>>(*plan, depth);
  }
  return nullptr;
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_brick_stepper(const Layout&, const Box&);
FD_LINEAR_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda

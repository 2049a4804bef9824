// Every traversal against the plainest one: a loop over cells, one step at a time.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "kernels/cuda/fused/choices.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/random_general_rule.hpp"

namespace fdsolve {
namespace {

const std::vector<Cell> awkward_sizes{
    {1, 1, 1},   {2, 2, 2},   {1, 1, 300},   {1, 301, 1},  {1031, 1, 1}, {3, 2, 5},    {7, 11, 13},
    {5, 263, 3}, {64, 64, 9}, {131, 37, 41}, {66, 130, 2}, {257, 19, 7}, {128, 96, 20}};

template <class Visit>
void for_each_cell(const Layout& layout, const Visit& visit) {
  for (int z = 0; z < layout.cells[2]; ++z) {
    for (int y = 0; y < layout.cells[1]; ++y) {
      for (int x = 0; x < layout.cells[0]; ++x) visit(Cell{x, y, z});
    }
  }
}

template <class Rule, class Real = typename Rule::Real>
class Trial {
 public:
  Trial(Device device, const Cell& cells, unsigned seed)
      : layout(Layout::padded(cells, {(seed & 2) != 0, (seed & 4) != 0, (seed & 8) != 0})),
        device_(device),
        random_(device, layout, seed),
        after_{random_cells<Real>(layout, seed)},
        from_(device, after_[0]) {
    const RandomRule<Rule> host(Device::cpu, layout, seed);
    const Kind* kinds = nullptr;
    if constexpr (Rule::reads_kinds) kinds = host.rule.kinds;
    for (int step = 0; step < max_depth; ++step) {
      std::vector<Real> next(layout.size());
      inflows_[step + 1] = inflows_[step];
      for_each_cell(layout, [&](const Cell& cell) {
        Real inflow = 0;
        next[layout.index(cell)] = host.rule(
            step, std::array{gather_site(layout, after_[step].data(), kinds, cell)}, inflow)[0];
        inflows_[step + 1] += inflow;
      });
      after_.push_back(next);
    }
  }

  void check(Stepper<Rule>& stepper, int steps) const {
    check_inflow(check_box(stepper, layout.box(), steps), steps);
  }

  /// Returns the inflow.
  double check_box(Stepper<Rule>& stepper, const Box& box, int steps) const {
    INFO(fmt::format("cells {} to {} of {}, periodic {}, {} steps", box.low, box.high, layout.cells,
                     layout.periodic, steps));
    constexpr Real untouched = -7;
    const Buffer<Real> to(device_, std::vector<Real>(layout.size(), untouched));
    Tally inflow(device_);
    stepper.pass(random_.rule, steps, from_.data(), to.data(), inflow);
    const std::vector<Real> result = to.download();
    Index wrong = 0;
    for_each_cell(layout, [&](const Cell& cell) {
      const Index index = layout.index(cell);
      wrong += result[index] != (box.contains(cell) ? after_[steps][index] : untouched) ? 1 : 0;
    });
    CHECK(wrong == 0);
    return inflow.collect();
  }

  void check_inflow(double inflow, int steps) const {
    CHECK(inflow == doctest::Approx(inflows_[steps])
                        .epsilon(50 * std::numeric_limits<Real>::epsilon() + 1e-11));
  }

  Layout layout;

 private:
  Device device_;
  RandomRule<Rule> random_;
  std::vector<std::vector<Real>> after_;
  std::array<double, max_depth + 1> inflows_{};
  Buffer<Real> from_;
};

/// Closed and periodic on each axis, with and without a source in every cell.
constexpr std::array seeds{16U, 1U, 14U, 3U, 4U, 9U};

#define RULES UniformRule<float>, UniformRule<double>, CompositeRule<float>, CompositeRule<double>

TEST_CASE_TEMPLATE("every kernel gives the bits of a plain loop", Rule, RULES, GeneralRule<float>,
                   GeneralRule<double>) {
  for (const Device device : devices()) {
    for (const Cell& cells : awkward_sizes) {
      for (const unsigned seed : seeds) {
        const Trial<Rule> trial(device, cells, seed);
        for (const Kernel kernel :
             {Kernel::tiled, Kernel::texture, Kernel::fused, Kernel::automatic}) {
          if (!why_unfit(device, kernel, trial.layout).empty()) continue;
          CAPTURE(static_cast<int>(kernel));
          const auto stepper =
              make_stepper<Rule>(device, kernel, trial.layout, trial.layout.box(), random_kinds);
          std::set<int> depths;
          for (const int remaining : {1, 2, 3, 4, 5, 6, 7, 8, 1000})
            depths.insert(stepper->depth(remaining));
          for (const int depth : depths) trial.check(*stepper, depth);
        }
      }
    }
  }
}

template <class Rule>
void check_slabs(const Trial<Rule>& trial, Device device, Kernel kernel, int axis) {
  const int cells = trial.layout.cells[axis];
  const std::array cuts{0, 1, cells / 3, cells - 4, cells};
  std::map<int, std::vector<double>> inflows;
  for (int slab = 0; slab < 4; ++slab) {
    const Box box = trial.layout.box().between(axis, cuts[slab], cuts[slab + 1]);
    const auto stepper = make_stepper<Rule>(device, kernel, trial.layout, box, random_kinds);
    for (int steps = 1; steps <= (is_general<Rule> ? 1 : max_depth); ++steps) {
      if (stepper->can_take(steps)) inflows[steps].push_back(trial.check_box(*stepper, box, steps));
    }
  }
  for (const auto& [steps, four] : inflows) {
    if (four.size() == 4) trial.check_inflow(four[0] + four[1] + four[2] + four[3], steps);
  }
}

TEST_CASE_TEMPLATE("slabs together give those bits, and store nothing else", Rule, RULES,
                   GeneralRule<float>, GeneralRule<double>) {
  for (const Device device : devices()) {
    // Past the GPU's bricks, too.
    for (const Cell& cells :
         {Cell{13, 11, 9}, device == Device::cpu ? Cell{70, 40, 23} : Cell{150, 171, 83}}) {
      for (const unsigned seed : {16U, 1U, 14U}) {
        const Trial<Rule> trial(device, cells, seed);
        for (const Kernel kernel : {Kernel::tiled, Kernel::texture, Kernel::fused}) {
          if (!why_unfit(device, kernel, trial.layout).empty()) continue;
          CAPTURE(static_cast<int>(kernel));
          for (const int axis : {1, 2}) check_slabs(trial, device, kernel, axis);
        }
      }
    }
  }
}

#if FDSOLVE_CUDA
TEST_CASE_TEMPLATE("every form of the fused GPU kernel gives those bits", Rule, RULES) {
  if (!has_gpu()) return;
  for (const Cell& cells : awkward_sizes) {
    for (const unsigned seed : seeds) {
      const Trial<Rule> trial(Device::cuda, cells, seed);
      std::set<std::pair<int, int>> seen;
      for (cuda::FusedChoice choice :
           cuda::fused_choices<Rule>(trial.layout, trial.layout.box(), random_kinds)) {
        if (!seen.emplace(choice.form, choice.plan.cluster_size).second) continue;
        const int half = divide_up(cells[2], 2);
        // As planned; one run; and a long run followed by runs of two planes.
        for (const cuda::Runs runs :
             {choice.plan.runs, {1, cells[2], 0, 0}, {1, half, divide_up(cells[2] - half, 2), 2}}) {
          choice.plan.runs = runs;
          INFO(fmt::format("form {}, cluster {}, {} runs", choice.form, choice.plan.cluster_size,
                           runs.count()));
          trial.check(
              *cuda::make_fused_stepper<Rule>(trial.layout, trial.layout.box(), {choice}, false),
              choice.shape.depth);
        }
      }
    }
  }
}

TEST_CASE_TEMPLATE("the general rule's tiles give those bits", Rule, GeneralRule<float>,
                   GeneralRule<double>) {
  if (!has_gpu()) return;
  // Large enough for tiles: wide ones and narrow ones.
  for (const Cell& cells : {Cell{255, 61, 27}, Cell{37, 115, 97}}) {
    for (const unsigned seed : seeds) {
      const Trial<Rule> trial(Device::cuda, cells, seed);
      trial.check(*make_stepper<Rule>(Device::cuda, Kernel::tiled, trial.layout, trial.layout.box(),
                                      random_kinds),
                  1);
    }
  }
}

TEST_CASE("the texture kernel refuses a grid past the card's limits") {
  if (!has_gpu()) return;
  const std::string why =
      why_unfit(Device::cuda, Kernel::texture, Layout::padded({100000, 2, 2}, {}));
  CHECK(why.find("100000") != std::string::npos);
}
#endif

}  // namespace
}  // namespace fdsolve

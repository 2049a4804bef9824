#include <numeric>
#include <utility>

#include "kernels/physics/uniform_rule.hpp"
#include "solver/stepping/rule_runner.hpp"

namespace fdsolve {
namespace {

const Material& only_material(const Problem& problem) {
  const auto& parts = problem.body().parts();
  return problem.spec().materials[std::ranges::max(parts, {}, &Part::cells).material];
}

template <class Real>
class UniformRunner final : public RunnerOf<UniformRule<Real>> {
  using Base = RunnerOf<UniformRule<Real>>;
  using Base::problem;
  using Base::rule;

 public:
  UniformRunner(const Problem& its_problem, Kernel kernel)
      : Base(its_problem, kernel),
        material_(only_material(its_problem)),
        grid_(its_problem.spec().grid) {
    for (const int surface : problem.plan().surface_of_side) {
      varies_ = varies_ || (surface >= 0 && problem.surfaces()[surface].varies_in_time());
    }
    for (const int source : problem.plan().whole_sources) {
      varies_ = varies_ || problem.sources()[source].varies_in_time();
    }
  }

  double collect_added() override {
    return (this->collect_inflow() + std::exchange(constant_inflow_, 0)) *
           material_.base_capacity() * grid_.volume({});
  }

 private:
  void update(const Steps& steps, int depth, bool is_new) override {
    if (is_new || varies_) {
      set_weights();
      for (int step = 0; step < (varies_ ? depth : 1); ++step)
        set_forcing(step, steps.interval(step));
      if (!varies_) rule.forcing.fill(rule.forcing[0]);
    }
    const Box box = grid_.box();
    for (int step = 0; step < depth; ++step) {
      constant_inflow_ += double{rule.forcing[step].source} * static_cast<double>(box.count());
      for (int side = 0; side < side_count; ++side) {
        constant_inflow_ += double{rule.weight[side]} * rule.forcing[step].ghost_offset[side] *
                            static_cast<double>(box.layer(side).count());
      }
    }
  }

  /// Weights that should add up to 1 are rounded so that they do so exactly. Otherwise every step
  /// would scale the field by their rounding error.
  void set_weights() {
    const std::optional<RawStencil>& raw = problem.spec().stencil;
    std::array<double, side_count> weights{};
    for (int side = 0; side < side_count; ++side) {
      const int axis = axis_of(side);
      const double width = grid_.width(axis, {});
      weights[side] = raw ? raw->beside[side]
                          : this->length() * material_.conductivity[axis].max() /
                                (material_.base_capacity() * width * width);
    }
    excess_ = raw ? std::accumulate(weights.begin(), weights.end(), raw->centre) - 1 : 0;
    if (std::fabs(excess_) < 4 * std::numeric_limits<double>::epsilon()) excess_ = 0;
    constexpr double quantum = std::numeric_limits<Real>::epsilon() / 2;
    rule.centre_weight = excess_ == 0 ? 1 : static_cast<Real>(raw->centre);
    for (int side = 0; side < side_count; ++side) {
      if (excess_ == 0) weights[side] = std::round(weights[side] / quantum) * quantum;
      rule.weight[side] = static_cast<Real>(weights[side]);
      if (excess_ == 0) rule.centre_weight -= rule.weight[side];
    }
  }

  void set_forcing(int step, const Interval& interval) {
    double source = excess_ * this->reference();
    for (const int index : problem.plan().whole_sources) {
      source += problem.sources()[index].linear(interval).gain * this->length() /
                material_.base_capacity();
    }
    rule.forcing[step].source = static_cast<Real>(source);
    for (int side = 0; side < side_count; ++side) {
      const int surface = problem.plan().surface_of_side[side];
      const double conductance =
          material_.conductivity[axis_of(side)].max() / grid_.width(axis_of(side), {});
      LinearHeat heat;
      if (surface >= 0)
        heat = problem.surfaces()[surface].during(interval).law.at({}).linear(2 * conductance, 1);
      rule.ghost_scale[side] = static_cast<Real>(1 - heat.loss / conductance);
      rule.forcing[step].ghost_offset[side] =
          static_cast<Real>((heat.gain - heat.loss * this->reference()) / conductance);
    }
  }

  const Material& material_;
  const Grid& grid_;
  bool varies_ = false;
  double excess_ = 0;  ///< Of the weights' sum over 1.
  /// In degrees summed over cells: the part of the inflow that the kernels leave out.
  double constant_inflow_ = 0;
};

}  // namespace

std::unique_ptr<RuleRunner> make_uniform_runner(const Problem& problem, Kernel kernel) {
  return make_in_precision<UniformRunner>(problem, kernel);
}

}  // namespace fdsolve

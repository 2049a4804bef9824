// The RKL2 scheme of Meyer, Balsara and Aslam. Each stage is one Euler step of the stencil kernels,
// mixed with the stage before the last and with the first.

#include "solver/stepping/explicit_method.hpp"
#include "solver/stepping/second_order_method.hpp"

namespace fdsolve {
namespace {

/// Rounding errors grow with the square of the stages.
constexpr int most_adaptive_stages = 301;

/// The error in the long run, over the difference between the step and one of Euler's.
constexpr double error_constant = 0.4;

/// A super-step's length in Euler steps.
double reach(double stages) { return (stages * stages + stages - 2) / 4; }

double legendre_weight(double stage) {
  return stage < 2 ? 1.0 / 3 : 2 * reach(stage) / (stage * (stage + 1));
}

class SuperMethod final : public SecondOrderMethod {
  /// A stage's field, and the numbers that follow the same recurrence.
  struct Stage {
    FieldView field;
    std::array<double, 3>
        totals;  ///< Its position in the step, the heat added and the heat missed.
  };

 public:
  SuperMethod(const Problem& problem, HeatState& state, double stable_step)
      : problem_(problem), state_(state), euler_(problem, state, true), stable_step_(stable_step) {
    for (Buffer<std::byte>& field : fields_) {
      field = Buffer<std::byte>(
          problem.device(), problem.body().layout().size() * bytes_of(state.current().precision));
    }
  }

  FieldView last_work() const override { return field(1); }
  double longest_step() const override { return stable_step_ * reach(most_adaptive_stages); }
  std::optional<Kernel> kernel() const override { return euler_.kernel(); }

  std::optional<Attempt> attempt(const Interval& step, const Accuracy& /*accuracy*/) override {
    const int stages = super_stages(step.end - step.start, stable_step_);
    const double share = 1 / reach(stages);
    const auto euler_step = [&](const Stage& from, const FieldView& to) {
      const auto [position, added, missed] = from.totals;
      const ExplicitMethod::Heat heat = euler_.step_once(
          {step.start, step.end, position}, share * (step.end - step.start), from.field, to);
      return Stage{to, {position + share, added + heat.added, missed + heat.missed}};
    };
    const Stage start{state_.current(), {}};
    const Stage first = euler_step(start, field(0));
    Stage older = start;
    Stage newer = mix({first}, {legendre_weight(1)}, field(1));
    for (int stage = 2; stage <= stages; ++stage) {
      const double own = legendre_weight(stage);
      const double forward = (2.0 * stage - 1) / stage * own / legendre_weight(stage - 1);
      const double back = -(stage - 1.0) / stage * own / legendre_weight(stage - 2);
      older =
          mix({euler_step(newer, state_.next()), older, first},
              {forward, back, -(1 - legendre_weight(stage - 1)) * forward}, field(2 - stage % 2));
      std::swap(older, newer);
    }
    return Attempt{
        newer.field,
        {start.field, {newer.field, first.field}, {error_constant, -error_constant / share}},
        newer.totals[1],
        newer.totals[2]};
  }

 private:
  FieldView field(int number) const {
    FieldView view = state_.current();
    view.data = fields_[number].data();
    return view;
  }

  Stage mix(const std::array<Stage, Mix::most_terms>& stages,
            const std::array<double, Mix::most_terms>& weights, const FieldView& to) const {
    Mix fields{state_.current(), {}, weights};
    Stage mixed{to, {}};
    for (int i = 0; i < Mix::most_terms; ++i) {
      fields.fields[i] = stages[i].field;
      for (int total = 0; total < 3; ++total)
        mixed.totals[total] += weights[i] * stages[i].totals[total];
    }
    const Layout& layout = problem_.body().layout();
    for_each(problem_.device(), problem_.domain().owned(), StoreMix{layout, fields, to});
    return mixed;
  }

  const Problem& problem_;
  HeatState& state_;
  ExplicitMethod euler_;
  double stable_step_;
  std::array<Buffer<std::byte>, 3> fields_;
};

}  // namespace

// An odd number damps the finest modes better.
int super_stages(double step, double stable_step) {
  const double needed = (std::sqrt(9 + 16 * step / stable_step) - 1) / 2;
  return static_cast<int>(std::clamp(std::ceil(needed), 3.0, 1e9)) | 1;
}

std::unique_ptr<SecondOrderMethod> make_super_method(const Problem& problem, HeatState& state,
                                                     double stable_step) {
  return std::make_unique<SuperMethod>(problem, state, stable_step);
}

}  // namespace fdsolve

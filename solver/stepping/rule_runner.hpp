#pragma once

#include "solver/heat/problem.hpp"
#include "solver/stepping/slab_stepper.hpp"

namespace fdsolve {

/// Steps of one length. Times come from an origin and a count, so they do not drift, and a restart
/// finds the same ones.
struct Steps {
  double origin;
  double length;
  Index first;
  Index count;
  std::optional<Interval> moment;  ///< For a stage of a longer step, whose forcing it takes.

  Interval interval(Index step) const {
    if (moment) return *moment;
    const auto number = static_cast<double>(first + step);
    return {origin + number * length, origin + (number + 1) * length};
  }
};

/// Keeps a step rule's coefficients up to date, and runs its stepper.
class RuleRunner {
 public:
  RuleRunner() = default;
  RuleRunner(const RuleRunner&) = delete;
  RuleRunner& operator=(const RuleRunner&) = delete;
  virtual ~RuleRunner() = default;

  virtual Kernel kernel() const = 0;

  /// How many steps a pass takes when there is no end in sight.
  virtual int usual_depth() const = 0;

  /// Takes the first few of `steps` in one pass, and says how many.
  virtual int pass(const Steps& steps, const FieldView& from, const FieldView& to) = 0;

  /// The joules that entered since the last call. Steps between two calls have one length.
  virtual double collect_added() = 0;
};

/// The part that all rules' runners share.
template <class Rule>
class RunnerOf : public RuleRunner {
 public:
  using Real = typename Rule::Real;

  Kernel kernel() const final { return stepper_.kernel(); }
  int usual_depth() const final { return stepper_.depth(Index{1} << 40); }

  int pass(const Steps& steps, const FieldView& from, const FieldView& to) final {
    const int depth = stepper_.depth(steps.count);
    const bool is_new = steps.length != length_ || from.reference != reference_;
    length_ = steps.length;
    reference_ = from.reference;
    update(steps, depth, is_new);
    stepper_.pass(rule, depth, from.as<Real>(), to.as<Real>(), inflow_);
    return depth;
  }

 protected:
  RunnerOf(const Problem& its_problem, Kernel kernel)
      : problem(its_problem),
        inflow_(problem.device()),
        stepper_(problem.device(), kernel, problem.domain(),
                 static_cast<int>(problem.plan().kinds.size())) {}

  /// Makes `rule` right for the next `depth` steps. `is_new` says that the step's length or the
  /// reference has changed.
  virtual void update(const Steps& steps, int depth, bool is_new) = 0;

  /// On all ranks since the last call, in the rule's own unit.
  double collect_inflow() { return ranks::sum(inflow_.collect()); }

  double length() const { return length_; }
  double reference() const { return reference_; }

  const Problem& problem;
  Rule rule{};

 private:
  Tally inflow_;
  SlabStepper<Rule> stepper_;
  double length_ = 0;
  double reference_ = 0;
};

template <template <class> class Runner>
std::unique_ptr<RuleRunner> make_in_precision(const Problem& problem, Kernel kernel) {
  return with_real(problem.spec().compute.precision,
                   [&]<class Real>(Real) -> std::unique_ptr<RuleRunner> {
                     return std::make_unique<Runner<Real>>(problem, kernel);
                   });
}

std::unique_ptr<RuleRunner> make_uniform_runner(const Problem& problem, Kernel kernel);
std::unique_ptr<RuleRunner> make_composite_runner(const Problem& problem, Kernel kernel);
std::unique_ptr<RuleRunner> make_general_runner(const Problem& problem, Kernel kernel);

}  // namespace fdsolve

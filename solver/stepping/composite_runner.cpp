#include "kernels/physics/composite_rule.hpp"
#include "solver/stepping/kind_heat_table.hpp"

namespace fdsolve {
namespace {

/// The rule counts heat in units of the largest conductance, which keeps single precision far from
/// the ends of its range at any scale.
double unit_of(const Problem& problem) {
  double largest = 0;
  for (int material = 1; material < std::ssize(problem.body().materials()); ++material) {
    for (int axis = 0; axis < 3; ++axis)
      largest = std::max(largest, problem.even_conductance(axis, material, material));
  }
  return largest > 0 ? largest : 1;
}

template <class Real>
class CompositeRunner final : public RunnerOf<CompositeRule<Real>> {
  using Base = RunnerOf<CompositeRule<Real>>;
  using Pair = typename CompositeRule<Real>::Pair;
  using Base::problem;
  using Base::rule;

 public:
  CompositeRunner(const Problem& its_problem, Kernel kernel)
      : Base(its_problem, kernel),
        unit_(unit_of(its_problem)),
        heat_(its_problem, 1 / unit_),
        materials_(its_problem.materials_of_kinds()) {
    for (const int first : materials_) {
      for (const int second : materials_) {
        Pair& pair = host_pairs_.emplace_back();
        for (int axis = 0; axis < 3; ++axis) {
          pair.conductance[axis] =
              static_cast<Real>(problem.even_conductance(axis, first, second) / unit_);
        }
      }
    }
    pairs_ = Buffer<Pair>(problem.device(), host_pairs_.size());
    rule.kinds = problem.body().view().cells.kinds;
    rule.kind_count = static_cast<int>(materials_.size());
    rule.pairs = pairs_.data();
  }

  double collect_added() override {
    return this->collect_inflow() * unit_ * this->length() * problem.spec().grid.volume({});
  }

 private:
  void update(const Steps& steps, int depth, bool is_new) override {
    rule.heat = heat_.update(steps, depth, this->reference(), is_new);
    if (!is_new) return;
    for (std::size_t kind = 0; kind < materials_.size(); ++kind) {
      const double capacity = problem.body().materials()[materials_[kind]].base_capacity;
      host_pairs_[kind * materials_.size()].rate =
          static_cast<Real>(capacity > 0 ? steps.length * unit_ / capacity : 0);
    }
    pairs_.upload(host_pairs_);
  }

  double unit_;
  KindHeatTable<Real> heat_;
  std::vector<int> materials_;  ///< By kind.
  std::vector<Pair> host_pairs_;
  Buffer<Pair> pairs_;
};

}  // namespace

std::unique_ptr<RuleRunner> make_composite_runner(const Problem& problem, Kernel kernel) {
  return make_in_precision<CompositeRunner>(problem, kernel);
}

}  // namespace fdsolve

#include "solver/balance/steady.hpp"

#include "solver/balance/heat_balance.hpp"
#include "solver/linear/clusters.hpp"
#include "solver/linear/linear_solver.hpp"

namespace fdsolve {
namespace {

/// For `initial: steady`, where the case's tolerance is that of the time steps.
constexpr double start_tolerance = 1e-8;

constexpr int most_linear_rounds = 8;
constexpr int most_nonlinear_rounds = 300;

/// A small residual can still be much heat, where a good conductor lies on a boundary. So the
/// energy must balance too, to this many times the tolerance.
constexpr double imbalance_per_tolerance = 100;
/// At the rounding floor, no more than this is asked.
constexpr double worst_imbalance = 1e-4;

class SteadySolve {
 public:
  SteadySolve(const Problem& problem, HeatState& state, const Watch& watch)
      : problem_(problem),
        spec_(problem.spec()),
        device_(problem.device()),
        layout_(problem.body().layout()),
        owned_(problem.domain().owned()),
        state_(state),
        watch_(watch),
        arrays_(problem, state),
        balance_(problem),
        temperature_{arrays_.values},
        tolerance_(spec_.solve.type == SolveType::steady ? spec_.solve.tolerance
                                                         : start_tolerance) {}

  SteadyOutcome run() {
    find_level();
    even_norm_ = sums_.norm();
    const bool has_guess = !spec_.initial.empty();
    if (has_guess) state_.paint_initial(temperature_);
    hold_adrift_cells();
    if (has_guess || is_adrift_.size() > 0) evaluate();
    const Index iterations = is_converged() ? 0 : iterate();
    state_.adopt(temperature_);
    return {iterations, ratio(sums_.norm(), even_norm_), imbalance()};
  }

 private:
  void evaluate() {
    sums_ = balance_.evaluate(Interval::steady(),
                              {problem_.body().view(), temperature_, temperature_, 0}, temperature_,
                              arrays_.residual);
    if (!std::isfinite(sums_.squares))
      fail("a boundary, a source or the field is not a finite number");
    if (is_adrift_.size() > 0) {
      for_each(device_, owned_,
               HoldAdrift{layout_, is_adrift_.data(), nullptr, balance_.conduction().leaks()});
    }
  }

  [[noreturn]] static void fail(const std::string& why) {
    throw std::runtime_error("the steady solve did not converge: " + why);
  }

  /// The even field that loses as much heat as it gains. The solve counts from it, so that neither
  /// the tolerance nor the rounding depends on the zero of the scale.
  void find_level() {
    const double zero = spec_.unit.absolute_zero;
    double& level = temperature_.reference;
    level = balance_.radiates() ? spec_.unit.from_kelvin(300) : 0;
    evaluate();
    for (int round = 0; round < most_nonlinear_rounds && sums_.leak > 0; ++round) {
      const double change = sums_.net / sums_.leak;
      const double above_zero = level - zero;
      level += balance_.radiates() ? std::clamp(change, -above_zero / 2, above_zero) : change;
      evaluate();
      if (!balance_.radiates() || std::fabs(change) < 1e-6 * above_zero || level - zero < 1e-3)
        return;
    }
  }

  /// From the balance of the even field. A part that nothing cools has no steady state if it is
  /// heated, and otherwise stays as it is.
  void hold_adrift_cells() {
    const Conduction& conduction = balance_.conduction();
    const bool is_one_piece =
        !problem_.body().has_voids() && !problem_.has_material([](const Material& one) {
          return std::ranges::any_of(one.conductivity, [](const Table& k) { return k.max() == 0; });
        });
    if (is_one_piece && sums_.leak > 0) return;
    const Clusters clusters(device_, problem_.domain(), conduction.border(), conduction.rough());
    for_each(device_, owned_, MarkClusters{conduction.exact(), clusters.marks()});
    clusters.share_marks();
    Buffer<bool> is_adrift(device_, layout_.size());
    const auto adrift = reduce(
        device_, owned_,
        FindAdrift{conduction.exact(), arrays_.residual, clusters.marks(), is_adrift.data()});
    const Origin& origin =
        spec_.solve.type == SolveType::steady ? spec_.solve.origin : spec_.initial_origin;
    if (const std::optional<Cell> heated = problem_.domain().first_of_all(adrift.heated.found())) {
      origin.refuse(
          "'{}' is heated in {}, and has no path to any cooling, so it has no steady state. Give "
          "it a boundary with `fixed`, `convection` or `radiation`, or join it to a part that has "
          "one",
          problem_.name_of_part(*heated), problem_.describe(*heated));
    }
    if (sums_.leak == 0) {
      origin.refuse(
          "nothing sets the level of the steady state: give a boundary with `fixed`, "
          "`convection` or `radiation`");
    }
    if (!ranks::any(adrift.count > 0)) return;
    clusters.share_first_values(arrays_.values);
    is_adrift_ = std::move(is_adrift);
    for_each(device_, owned_,
             HoldAdrift{layout_, is_adrift_.data(), clusters.marks().roots, arrays_.values});
  }

  double imbalance() const {
    return std::fabs(sums_.net) <= sums_.net_floor() ? 0 : sums_.net / (sums_.gross / 2);
  }

  bool is_converged() const {
    if (sums_.norm() <= sums_.norm_floor()) return std::fabs(imbalance()) <= worst_imbalance;
    return sums_.norm() <= tolerance_ * even_norm_ &&
           std::fabs(imbalance()) <= imbalance_per_tolerance * tolerance_;
  }

  /// The residual that would meet both conditions.
  double goal() const {
    const double wanted = 0.9 * tolerance_ * even_norm_;
    if (sums_.norm() > 2 * wanted)
      return std::min(std::max(wanted, sums_.norm_floor() / 4), sums_.norm() / 4);
    return sums_.norm() *
           std::min(0.3 * imbalance_per_tolerance * tolerance_ / std::fabs(imbalance()), 0.3);
  }

  /// Newton's method for radiation. Conductivities lag one round, with Aitken's relaxation.
  Index iterate() {
    const Conduction& conduction = balance_.conduction();
    const bool is_linear = !conduction.varies() && !balance_.radiates();
    const Buffer<double> change(device_, conduction.varies() ? layout_.size() : 0);
    const Buffer<double> last_change(device_, change.size());
    LinearSolver solver(conduction.exact(),
                        Multigrid(device_, conduction.rough(), conduction.border()),
                        arrays_.residual, conduction.varies() ? change.data() : arrays_.values);
    for (int round = 0; round < (is_linear ? most_linear_rounds : most_nonlinear_rounds); ++round) {
      if (round == 0 || !is_linear) solver.refresh();
      const double enough = std::max(goal(), is_linear ? 0 : 0.02 * sums_.norm());
      solver.solve(sums_.norm(), [&](double residual, double /*change*/) {
        watch_(residual / even_norm_);
        return residual <= enough;
      });
      if (conduction.varies()) relax(change, last_change);
      evaluate();
      if (is_converged()) return solver.iterations();
    }
    fail(fmt::format("after {} iterations the residual is {:.2g} and the energy imbalance {:.2g}",
                     solver.iterations(), sums_.norm() / even_norm_, imbalance()));
  }

  void relax(const Buffer<double>& change, const Buffer<double>& last_change) {
    const Dots dots =
        reduce_all(device_, owned_, CompareChanges{layout_, change.data(), last_change.data()});
    if (dots.of[0] != 0)
      relaxation_ = std::clamp(-relaxation_ * dots.of[0] / dots.of[1], 0.05, 1.5);
    for_each(device_, owned_,
             Relax{layout_, relaxation_, change.data(), last_change.data(), arrays_.values});
  }

  const Problem& problem_;
  const Case& spec_;
  Device device_;
  const Layout& layout_;
  Box owned_;
  HeatState& state_;
  const Watch& watch_;
  SolveArrays arrays_;
  HeatBalance balance_;
  FieldView temperature_;
  double tolerance_;
  Buffer<bool> is_adrift_;
  HeatBalance::Sums sums_{};
  double even_norm_ = 0;
  double relaxation_ = 1;
};

}  // namespace

SteadyOutcome solve_steady(const Problem& problem, HeatState& state, const Watch& watch) {
  return SteadySolve(problem, state, watch).run();
}

}  // namespace fdsolve

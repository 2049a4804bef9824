#include "solver/run/simulation.hpp"

#include <omp.h>

#include "kernels/core/stopwatch.hpp"
#include "solver/run/method_choice.hpp"

namespace fdsolve {
namespace {

/// Steps between looks at the reference in single precision: a multiple of every usual depth.
constexpr Index recentring_gap = 960;

Index batch_steps(const Problem& problem, int depth) {
  const Index updates =
      problem.device() == Device::cuda ? Index{1} << 35 : (Index{1} << 26) * omp_get_max_threads();
  const Index steps =
      std::clamp<Index>(updates / problem.domain().slab().count(), 1, 4 * recentring_gap);
  return round_up<Index>(ranks::merged(steps, ranks::keep_least), depth);
}

}  // namespace

Simulation::Simulation(const Case& spec, Device device)
    : problem_(spec, device),
      stiffness_(spec.stencil || spec.solve.steps == 0 ? Stiffness{} : problem_.stiffness()),
      method_(spec.solve.steps == 0 ? Method::euler : choose_method(problem_, stiffness_, device)),
      timeline_(spec, stiffness_, method_),
      state_(problem_) {}

void Simulation::start(const std::function<void()>& after_iteration) {
  const SolveSettings& solve = problem_.spec().solve;
  if (solve.type == SolveType::transient && !solve.starts_steady) {
    state_.initialise();
  } else {
    const Watch watch = [&](double residual) {
      residuals_.push_back(residual);
      after_iteration();
    };
    const Stopwatch solving;
    if (solve.starts_steady) {
      steady_ = solve_steady(problem_, state_, watch);
    } else {
      effective_ = solve_effective(problem_, state_, watch);
    }
    synchronize(problem_.device());
    start_seconds_ += solving.seconds();
  }
  if (solve.type == SolveType::transient) ledger_ = EnergyLedger::open(problem_, state_);
  prepare_method();
}

void Simulation::resume(const Clock& clock, const EnergyLedger& ledger) {
  clock_ = clock;
  ledger_ = ledger;
  prepare_method();
}

void Simulation::prepare_method() {
  if (problem_.spec().solve.type != SolveType::transient) return;
  if (method_ == Method::euler) {
    batch_ = batch_steps(problem_, euler_.emplace(problem_, state_).usual_depth());
    return;
  }
  const Stopwatch preparing;
  control_.emplace(problem_, state_, timeline_,
                   method_ == Method::implicit
                       ? make_implicit_method(problem_, state_)
                       : make_super_method(problem_, state_, super_stable_step(stiffness_)));
  start_seconds_ += preparing.seconds();
}

std::optional<Kernel> Simulation::kernel() const {
  if (euler_) return euler_->kernel();
  return control_ ? control_->method().kernel() : std::nullopt;
}

Index Simulation::iterations() const {
  Index count =
      (steady_ ? steady_->iterations : 0) + (control_ ? control_->method().iterations() : 0);
  for (const EffectiveAxis& axis : effective_) count += axis.iterations;
  return count;
}

void Simulation::advance() {
  const bool recentres = problem_.spec().compute.precision == Precision::float32;
  if (euler_) {
    const Index most =
        recentres ? std::min(batch_, recentring_gap - clock_.step % recentring_gap) : batch_;
    euler_->advance(timeline_.advance(clock_, most), ledger_);
  } else {
    control_.value().advance(clock_, ledger_);
    synchronize(problem_.device());
  }
  if (recentres && (control_ || clock_.step % recentring_gap == 0)) state_.recentre();
}

void Simulation::require_finite() const {
  if (const std::optional<std::string> place = state_.find_non_finite(state_.current())) {
    throw std::runtime_error(
        fmt::format("the {} is no longer a finite number in {}, by step {} (t = {:g})",
                    problem_.spec().field_name, *place, clock_.step, clock_.time));
  }
}

}  // namespace fdsolve

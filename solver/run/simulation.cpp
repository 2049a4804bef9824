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

void require_memory(const Case& spec, Device device, double needed) {
  const int sharing = ranks::sharing(device);
  const auto available = static_cast<double>(free_bytes(device));
  ranks::wait_for_all();  // Or the first to go on would take memory that another has yet to count.
  needed *= sharing;
  if (needed <= available) return;
  const Cell cells = spec.grid.cells();
  spec.grid_origin.refuse(
      "{} x {} x {} cells need {:.3g} GB of {} memory{}, and {:.3g} GB are free", cells[0],
      cells[1], cells[2], needed / 1e9, device == Device::cuda ? "GPU" : "host",
      ranks::count() > 1 ? fmt::format(" for {} of the {} ranks", sharing, ranks::count()) : "",
      available / 1e9);
}

}  // namespace

Simulation::Simulation(const Case& spec, Device device)
    : problem_(spec, device),
      stiffness_(spec.stencil || spec.solve.steps == 0 ? Stiffness{} : problem_.stiffness()),
      method_(spec.solve.steps == 0 ? Method::euler : choose_method(problem_, stiffness_, device)),
      timeline_(spec, stiffness_, method_),
      state_(problem_) {}

void Simulation::require_memory_for_method() const {
  const Case& spec = problem_.spec();
  if (spec.solve.method != Method::automatic || method_ == Method::euler) return;
  // A GPU holds the state by now. The host gives pages only once they are written.
  const MemoryNeed need = memory_need(spec, method_);
  const Device device = problem_.device();
  require_memory(spec, device,
                 device == Device::cpu ? need.device + need.files
                                       : need.device - static_cast<double>(peak_bytes(device)));
}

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

MemoryNeed memory_need(const Case& spec, Method method) {
  const auto real = static_cast<double>(bytes_of(spec.compute.precision));
  const Layout layout = domain_of(spec).layout();
  const double size = static_cast<double>(layout.plane()) * layout.cells[2];
  double stepping = (spec.compute.kernel == Kernel::texture ? 4 : 2) * real + 1;
  const bool settles = spec.solve.starts_steady || spec.solve.type == SolveType::effective;
  stepping += std::max(settles ? steady_bytes(spec) : 0, extra_bytes(spec, method));
  double written = spec.output.writes_fields ? real + 1 : 0;
  double saved = spec.checkpoint.is_enabled ? 8 : 0;
  for (const OutputField field : spec.output.fields) {
    stepping += is_gathered(field) ? 8 : 0;
    saved += is_gathered(field) ? 8 : 0;
    written += field == OutputField::material ? 1 : field <= OutputField::flux ? 3 * real : real;
  }
  return {size * (stepping + (spec.output.hot_spots ? 8 : 0)),
          size * (written + std::max(written, saved) + 1)};
}

Device choose_device(const Case& spec) {
  Device device = Device::cpu;
  if (spec.compute.device != Device::cpu) {
    const std::optional<std::string> obstacle = why_no_gpu(ranks::place_on_machine());
    if (obstacle && spec.compute.device)
      spec.compute.device_origin.refuse("there is no GPU to use: {}", *obstacle);
    if (!ranks::any(obstacle.has_value())) device = Device::cuda;
  }

  const MemoryNeed need = memory_need(spec, spec.solve.method);
  require_memory(spec, device, need.device);
  require_memory(spec, Device::cpu, need.files + (device == Device::cpu ? need.device : 0));
  return device;
}

}  // namespace fdsolve

#include "app/console.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <iostream>

#include "solver/parallel/launch.hpp"

namespace fdsolve {
namespace {

constexpr int bar_width = 20;
constexpr std::size_t most_rows = 12;

std::string rate_text(double updates) {
  return updates >= 1e9 ? fmt::format("{:.1f} Gcell/s", updates / 1e9)
                        : fmt::format("{:.1f} Mcell/s", updates / 1e6);
}

std::string row(const std::string& name, const Statistics::Spread& values) {
  return fmt::format("  {:<20} {:>12.6g} {:>12.6g} {:>12.6g}", name, values.min, values.max,
                     values.mean);
}

}  // namespace

std::string flow_text(const Case& spec, double flow) {
  return fmt::format("{:.6g} {}", flow, spec.is_temperature() ? "W" : "a second");
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return seconds < 172800 ? fmt::format("{:.1f} h", seconds / 3600)
                          : fmt::format("{:.1f} days", seconds / 86400);
}

Console::Console(bool is_quiet)
    : is_quiet_(is_quiet || !ranks::is_first()), is_terminal_(isatty(STDOUT_FILENO) != 0) {}

void Console::note(const std::string& line) const {
  if (!is_quiet_) std::cout << line << '\n' << std::flush;
}

void Console::warn(const std::string& line) {
  if (ranks::is_first()) std::cerr << line << '\n';
}

void Console::clear_bar() {
  if (has_bar_) std::cout << "\r\033[K" << std::flush;
  has_bar_ = false;
}

void Console::introduce(const Simulation& simulation) {
  const Case& spec = simulation.problem().spec();
  const Device device = simulation.problem().device();
  const char* kernel = kernel_name(simulation);
  note(fmt::format("{} cells on {} ({}), {} precision, {} method, {} kernel",
                   fmt::join(spec.grid.cells(), " x "), device == Device::cuda ? "cuda" : "cpu",
                   describe(device), precision_names.at(static_cast<int>(spec.compute.precision)),
                   method_name(simulation), kernel));
  if (ranks::launched() > 1) {
    const char axis = "xyz"[simulation.problem().domain().axis()];
    note(fmt::format("{} ranks, each with a slab along {}", ranks::count(), axis));
    if (ranks::launched() > ranks::count())
      warn(fmt::format("The grid has too few layers along y and z for {} ranks, so {} idle.",
                       ranks::launched(), ranks::launched() - ranks::count()));
  }
  if (spec.compute.kernel != Kernel::automatic && spec.compute.kernel != simulation.kernel()) {
    warn(fmt::format("The {} kernel cannot step this case, so the {} one does.",
                     kernel_names.at(static_cast<int>(spec.compute.kernel)), kernel));
  }
  running_ = {};
  first_progress_ = shown_progress_ = simulation.timeline().progress(simulation.clock());
  first_step_ = simulation.clock().step;
}

void Console::show_progress(const Simulation& simulation) {
  const Clock& clock = simulation.clock();
  const double progress = simulation.timeline().progress(clock);
  const double seconds = running_.seconds();
  const double waited = seconds - shown_seconds_;
  if (is_quiet_ || (is_terminal_ ? waited < 0.1
                                 : waited < 60 && (waited < 1 || progress < shown_progress_ + 0.1)))
    return;
  shown_seconds_ = seconds;
  shown_progress_ = progress;
  const double updates = static_cast<double>(simulation.problem().spec().grid.box().count()) *
                         static_cast<double>(clock.step - first_step_);
  const std::string status =
      fmt::format("{:3.0f}%  step {}  {}  {} left", std::floor(100 * progress), clock.step,
                  rate_text(updates / seconds),
                  duration_text(seconds * (1 - progress) / (progress - first_progress_)));
  if (!is_terminal_) return note(status);
  const std::string filled(static_cast<std::size_t>(progress * bar_width), '#');
  std::cout << fmt::format("\r[{:-<{}}] {}\033[K", filled, bar_width, status) << std::flush;
  has_bar_ = true;
}

void Console::report_statistics(const Case& spec, const Statistics& statistics) const {
  note(fmt::format("  {:<20} {:>12} {:>12} {:>12}", spec.unit.name, "min", "max", "mean"));
  note(row(spec.field_name, statistics.field));
  const auto first_few = [&](const auto& items, const auto& line) {
    for (std::size_t i = 0; i < std::min(items.size(), most_rows); ++i) note(line(items[i]));
    if (items.size() > most_rows)
      note(fmt::format("  and {} more in summary.json", items.size() - most_rows));
  };
  if (statistics.regions.size() > 1)
    first_few(statistics.regions,
              [](const auto& region) { return row(region.name, region.values); });
  first_few(statistics.boundaries, [&](const auto& boundary) {
    return row(boundary.name, boundary.surface) +
           (boundary.heat_flow ? "  " + flow_text(spec, *boundary.heat_flow) : "");
  });
  first_few(statistics.probes, [](const auto& probe) {
    return fmt::format("  {:<20} {:>38.6g}", probe.first, probe.second);
  });
}

void Console::report_effective(const Simulation& simulation) const {
  note(fmt::format("  {:<4} {:>14} {:>12} {:>12}", "axis",
                   simulation.problem().spec().has_diffusivities ? "diffusivity" : "conductivity",
                   "connected", "tortuosity"));
  for (const EffectiveAxis& one : simulation.effective()) {
    note(fmt::format(
        "  {:<4} {:>14.7g} {:>12.6g} {:>12}", "xyz"[one.axis], one.conductivity,
        one.connected_fraction,
        one.tortuosity ? fmt::format("{:.7g}", *one.tortuosity) : "does not percolate"));
  }
  for (const auto& [name, fraction] : phase_fractions(simulation.problem()))
    note(fmt::format("  {} fills {:.6g} of the volume", name, fraction));
}

void Console::report(const Simulation& simulation, const Summary& summary,
                     const std::filesystem::path& directory) {
  clear_bar();
  const Case& spec = simulation.problem().spec();
  const Clock& clock = simulation.clock();
  const std::string duration = duration_text(summary.seconds.total);
  if (spec.solve.type == SolveType::transient) {
    note(fmt::format("{} at t = {:g}{} after {} steps, in {} ({})",
                     summary.is_finished ? "Finished" : "Stopped", clock.time,
                     spec.stencil ? "" : " s", clock.step, duration,
                     rate_text(summary.updates_per_second)));
  } else {
    note(fmt::format("Converged after {} iterations, in {}", simulation.iterations(), duration));
  }
  if (spec.solve.type == SolveType::effective) {
    report_effective(simulation);
  } else {
    report_statistics(spec, summary.statistics);
  }
  const char* conserved = spec.is_temperature() ? "Energy" : "Amount";
  if (spec.solve.type == SolveType::steady)
    note(fmt::format("{}: imbalance {:.1e}", conserved, simulation.steady().value().imbalance));
  if (const auto& energy = summary.energy) {
    note(fmt::format("{0}: {2:.6g}{1} added, {3:.6g}{1} stored, imbalance {4:.1e}", conserved,
                     spec.is_temperature() ? " J" : "", energy->added, energy->stored,
                     energy->imbalance));
    if (energy->missed > 1e-6 * std::fabs(energy->added))
      note(fmt::format("Beams lost {:.6g} J that missed the solid", energy->missed));
  }
  note("Results are in " + directory.string() +
       (summary.is_finished ? "; `fdsolve report " + directory.string() + "` shows them"
                            : "; --restart goes on from here"));
}

}  // namespace fdsolve

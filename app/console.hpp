#pragma once

#include "io/output/summary.hpp"
#include "kernels/core/stopwatch.hpp"

namespace fdsolve {

std::string duration_text(double seconds);

/// In watts for heat. Anything else that diffuses is counted in the user's own unit.
std::string flow_text(const Case& spec, double flow);

/// What the user sees: a progress bar on a terminal, and plain lines in a log.
class Console {
 public:
  explicit Console(bool is_quiet);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_bar(); }

  void note(const std::string& line) const;

  /// Shown even when quiet.
  static void warn(const std::string& line);

  void introduce(const Simulation& simulation);
  void show_progress(const Simulation& simulation);
  void report(const Simulation& simulation, const Summary& summary,
              const std::filesystem::path& directory);

 private:
  void clear_bar();
  void report_statistics(const Case& spec, const Statistics& statistics) const;
  void report_effective(const Simulation& simulation) const;

  bool is_quiet_;
  bool is_terminal_;
  bool has_bar_ = false;
  Stopwatch running_;
  double first_progress_ = 0;
  Index first_step_ = 0;
  double shown_seconds_ = 0;
  double shown_progress_ = 0;
};

}  // namespace fdsolve

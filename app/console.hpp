#pragma once

#include <chrono>

#include "io/output/summary.hpp"

namespace fdsolve {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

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

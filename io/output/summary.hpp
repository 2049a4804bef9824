#pragma once

#include "postprocess/statistics.hpp"
#include "solver/run/simulation.hpp"

namespace fdsolve {

struct Seconds {
  double setup = 0;
  double solve = 0;
  double output = 0;
  double total = 0;
};

/// What summary.json says.
struct Summary {
  bool is_finished;
  Statistics statistics;
  std::optional<EnergyBalance> energy;
  Seconds seconds;
  double updates_per_second;
  std::vector<std::pair<std::string, Point>> correlation_lengths;

  std::string json(const Simulation& simulation) const;
};

const char* method_name(const Simulation& simulation);
const char* kernel_name(const Simulation& simulation);

/// Where the run that wrote a summary ended, if it finished.
std::optional<Clock> finished_clock(const std::string& json);

}  // namespace fdsolve

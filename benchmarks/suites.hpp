#pragma once

#include <string>

#include "solver/run/simulation.hpp"

namespace fdsolve {

/// Every case whose name holds `filter`, on grids of `cells`.
void benchmark_steps(Device device, const Cell& cells, const std::string& filter);
void benchmark_analyses(Device device, const Cell& cells);

/// Under a launcher, for ranks that each have a `slab` of cells.
void benchmark_halos(Device device, const Cell& slab);

/// Prints CSV.
void tune(const Cell& cells);

/// Cells a second that a copy from one array of the device to another reaches.
double copy_rate(Device device, Index cells, Precision precision);

/// Numbers from 0 to 1 without a pattern, on a grid whose cells are a millimetre or more.
constexpr const char* noise = "mod(43758.5453 * sin(12989.8*x + 78233*y + 37719*z), 1)";

}  // namespace fdsolve

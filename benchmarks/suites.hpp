#pragma once

#include "kernels/core/box.hpp"
#include "kernels/core/device.hpp"

namespace fdsolve {

void benchmark_steps(Device device, int size);
void benchmark_analyses(Device device, int size);
void benchmark_setup(Device device, int size);

/// Prints CSV.
void tune(const Cell& cells);

}  // namespace fdsolve

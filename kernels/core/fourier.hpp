#pragma once

#include <functional>

#include "kernels/core/dispatch.hpp"
#include "kernels/ops/patterns.hpp"

namespace fdsolve {

/// Transforms a batch of real lines, which it leaves as they are, into `length / 2 + 1`
/// frequencies each.
using Fourier = std::function<void(double* lines, Complex* spectra)>;

namespace cpu {
Fourier plan_fourier(int length, int lines);

/// The real line that has a spectrum.
std::vector<double> invert_fourier(std::vector<Complex> spectrum, int length);
}  // namespace cpu

namespace cuda {
Fourier plan_fourier(int length, int lines);
}

inline Fourier plan_fourier(Device device, int length, int lines) {
  FD_DISPATCH(device, plan_fourier(length, lines));
}

}  // namespace fdsolve

#include "kernels/core/fourier.hpp"

#include <fftw3.h>

#include <memory>

namespace fdsolve::cpu {
namespace {

/// Planning by estimate never touches the arrays, and repeats to the bit.
constexpr unsigned planning = FFTW_ESTIMATE | FFTW_UNALIGNED;

fftw_complex* as_fftw(Complex* values) { return reinterpret_cast<fftw_complex*>(values); }

}  // namespace

Fourier plan_fourier(int length, int lines) {
  std::vector<double> line(length);
  std::vector<Complex> spectrum(length / 2 + 1);
  const std::shared_ptr<fftw_plan_s> plan(
      fftw_plan_dft_r2c_1d(length, line.data(), as_fftw(spectrum.data()), planning),
      fftw_destroy_plan);
  return [=](double* from, Complex* to) {
#pragma omp parallel for if (Index{lines} * length > 1 << 14)
    for (Index i = 0; i < lines; ++i)
      fftw_execute_dft_r2c(plan.get(), from + i * length, as_fftw(to + i * (length / 2 + 1)));
  };
}

std::vector<double> invert_fourier(std::vector<Complex> spectrum, int length) {
  std::vector<double> line(length);
  fftw_plan plan = fftw_plan_dft_c2r_1d(length, as_fftw(spectrum.data()), line.data(), planning);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  for (double& value : line) value /= length;
  return line;
}

}  // namespace fdsolve::cpu

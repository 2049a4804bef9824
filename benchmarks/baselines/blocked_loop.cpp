// The seven-point step as a careful user would write it: blocked, with OpenMP, one step a pass.
// Prints the best rate over block sizes, in Gcell/s.

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <memory>
#include <string>

namespace {

void step(const double* from, double* to, std::ptrdiff_t n, std::ptrdiff_t rows) {
  const std::ptrdiff_t plane = n * n;
#pragma omp parallel for collapse(2) schedule(static)
  for (std::ptrdiff_t first_z = 1; first_z < n - 1; first_z += 32) {
    for (std::ptrdiff_t first_y = 1; first_y < n - 1; first_y += rows) {
      for (std::ptrdiff_t z = first_z; z < std::min(first_z + 32, n - 1); ++z) {
        for (std::ptrdiff_t y = first_y; y < std::min(first_y + rows, n - 1); ++y) {
          const double* u = from + z * plane + y * n;
          double* next = to + z * plane + y * n;
#pragma omp simd
          for (std::ptrdiff_t x = 1; x < n - 1; ++x) {
            next[x] = 0.26 * u[x] + 0.11 * u[x - 1] + 0.13 * u[x + 1] + 0.09 * u[x - n] +
                      0.15 * u[x + n] + 0.12 * u[x - plane] + 0.14 * u[x + plane];
          }
        }
      }
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::ptrdiff_t n = count > 1 ? std::stol(arguments[1]) : 512;
  // Left unwritten, so that each thread is the first to touch its own planes.
  auto from = std::make_unique_for_overwrite<double[]>(n * n * n);
  auto to = std::make_unique_for_overwrite<double[]>(n * n * n);
#pragma omp parallel for schedule(static)
  for (std::ptrdiff_t i = 0; i < n * n * n; ++i)
    from[i] = to[i] = 1 + static_cast<double>(i * 7919 % 1009);
  double best = 0;
  for (const std::ptrdiff_t rows : {8, 16, 32, 64, 128}) {
    constexpr int steps = 6;
    const double start = omp_get_wtime();
    for (int i = 0; i < steps; ++i) {
      step(from.get(), to.get(), n, rows);
      from.swap(to);
    }
    best = std::max(best, std::pow(n - 2, 3) * steps / (omp_get_wtime() - start) / 1e9);
  }
  std::cout << "blocked OpenMP loop: " << best << " Gcell/s\n";
  return std::isfinite(from[n * n * n / 2]) ? 0 : 1;
}

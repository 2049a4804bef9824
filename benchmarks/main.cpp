#include <fmt/ranges.h>

#include <iostream>
#include <span>

#include "benchmarks/suites.hpp"
#include "solver/parallel/launch.hpp"

namespace {

constexpr const char* usage = R"(fdsolve-benchmark [cpu] SUITE [NX NY NZ [FILTER]]
  steps      rates of the step kernels beside a copy; FILTER picks cases by name
  analyses   gradient and histogram, beside a copy and beside CUB; then the other analyses
  tune       every form of the fused GPU kernel, as CSV
  halos      under mpirun: the kernels and the messages of a rank with NX NY NZ cells
The grid is 512 x 512 x 512 unless given.
)";

int run(std::vector<std::string> words) {
  using namespace fdsolve;
  const bool wants_cpu = !words.empty() && words[0] == "cpu";
  if (wants_cpu) words.erase(words.begin());
  const Device device =
      wants_cpu || why_no_gpu(ranks::place_on_machine()) ? Device::cpu : Device::cuda;
  const Cell cells = words.size() >= 4
                         ? Cell{std::stoi(words[1]), std::stoi(words[2]), std::stoi(words[3])}
                         : Cell{512, 512, 512};
  const std::string suite = words.empty() ? "" : words[0];
  if (suite == "tune" && device == Device::cuda) {
    tune(cells);
  } else if (suite == "halos" && ranks::count() > 1) {
    benchmark_halos(device, cells);
  } else if (suite == "steps" || suite == "analyses") {
    fmt::print("{} cells, {}\n", fmt::join(cells, " x "), describe(device));
    suite == "steps" ? benchmark_steps(device, cells, words.size() > 4 ? words[4] : "")
                     : benchmark_analyses(device, cells);
  } else {
    std::cerr << usage;
    return 2;
  }
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    fdsolve::ranks::start();
    const int status = run({arguments + 1, arguments + count});
    fdsolve::ranks::finish();
    return status;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}

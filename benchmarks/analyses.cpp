#include <fmt/ranges.h>

#include "benchmarks/cub_histogram.hpp"
#include "benchmarks/suites.hpp"
#include "benchmarks/timing.hpp"
#include "io/case/read_case.hpp"
#include "io/output/analysis_series.hpp"

namespace fdsolve {
namespace {

template <class Real>
double cub_seconds(const FieldView& field, const Layout& layout, int bins) {
  if constexpr (with_cuda) {
    const Buffer<unsigned> counts(Device::cuda, bins);
    const auto run = [&](void* scratch, std::size_t bytes) {
      return cub_histogram(field.as<Real>(), layout.size(), bins, counts.data(), scratch, bytes);
    };
    const Buffer<std::byte> scratch(Device::cuda, run(nullptr, 0));
    return median_seconds(Device::cuda, 5, 4, [&] { run(scratch.data(), scratch.size()); });
  }
  return not_a_number;
}

/// The kernel alone, as CUB's is timed. Ours also sums the values in each bin.
template <class Real>
double histogram_seconds(const Problem& problem, const FieldView& field, int bins) {
  const Device device = problem.device();
  const std::vector<Real> edges = bin_edges<Real>(0, 1, bins);
  const Buffer<Real> device_edges(device, edges);
  const Buffer<BinTotal> totals(device, bins + 2);
  const HistogramJob<Real> job{problem.body().view(),
                               problem.regions().cover(Region{}, Holding::centres).coverage,
                               true,
                               make_binning(edges, device_edges.data(), field.reference),
                               field.as<Real>(),
                               field.as<Real>(),
                               -field.reference,
                               0x1p43};
  return median_seconds(device, 5, 4, [&] { add_to_histogram(device, job, totals.data()); });
}

template <class Real>
void benchmark_field(Device device, const Cell& cells, Precision precision, const char* name,
                     const char* initial) {
  const char* precision_name = precision_names.at(static_cast<int>(precision));
  const Case spec = parse_case(fmt::format("grid: {{cells: [{}], spacing: 1}}\ninitial: {}\nsolve: "
                                           "{{steps: 0}}\ncompute: {{precision: {}}}",
                                           fmt::join(cells, ", "), initial, precision_name),
                               name);
  Simulation simulation(spec, device);
  simulation.start();
  const Problem& problem = simulation.problem();
  const Layout& layout = problem.body().layout();
  const FieldView field = simulation.state().current();
  const auto count = static_cast<double>(layout.box().count());
  const auto print = [&](const std::string& what, double seconds, const char* baseline,
                         double baseline_rate) {
    fmt::print("{:<44} {:>9.2f} {:>9.2f} {:>7.2f}  {}\n",
               fmt::format("{}, {}, {}", what, name, precision_name), count / seconds / 1e9,
               baseline_rate / 1e9, count / seconds / baseline_rate, baseline);
  };
  const double copy = copy_rate(device, layout.box().count(), precision);
  if (initial == noise) {
    const GradientField gradient(problem);
    const Buffer<Real> components(device, 3 * layout.size());
    print("gradient",
          median_seconds(device, 5, 4,
                         [&] { gradient.write<3>(field, layout.box(), components.data()); }),
          "a copy of as many bytes", copy / 2);
    print("min, max and mean",
          median_seconds(device, 5, 4, [&] { problem.body().measure_solid(field); }),
          "a copy of as many bytes", 2 * copy);
  }
  for (const int bins : {256, 4096}) {
    const bool has_cub = device == Device::cuda;
    print(fmt::format("histogram of {}", bins), histogram_seconds<Real>(problem, field, bins),
          has_cub ? "CUB" : "a copy of as many bytes",
          has_cub ? count / cub_seconds<Real>(field, layout, bins) : 2 * copy);
  }
}

/// As they run at an output, with their allocations and transfers.
void benchmark_patterns(Device device, const Cell& cells) {
  const Case spec = parse_case(
      fmt::format("grid: {{cells: [{}], spacing: 1}}\ninitial: sin(x/17) * sin(y/19) * sin(z/23) + "
                  "x/1e4\nsolve: {{steps: 0}}\n"
                  "output:\n  hot_spots: {{above: 0}}\n  correlations: {{c: {{}}}}\n"
                  "  histograms: {{h: {{of: distance, center: [9, 9, 9], above: 0, bins: 256}}}}",
                  fmt::join(cells, ", ")),
      "waves");
  Simulation simulation(spec, device);
  simulation.start();
  Analyses analyses(simulation);
  const auto print = [&](const char* name, const auto& work) {
    fmt::print("{:<44} {:>9.1f} ms\n", name, 1e3 * median_seconds(device, 3, 1, work));
  };
  print("radial histogram", [&] { analyses.histograms.front().measure(); });
  print("hot spots", [&] { analyses.hot_spots.value().advance(); });
  print("autocorrelation", [&] { analyses.correlations.front().measure(); });
}

}  // namespace

void benchmark_analyses(Device device, const Cell& cells) {
  fmt::print("{:<44} {:>9} {:>9} {:>7}\n", "analysis", "Gcell/s", "baseline", "ratio");
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    with_real(precision, [&]<class Real>(Real) {
      benchmark_field<Real>(device, cells, precision, "random", noise);
      benchmark_field<Real>(device, cells, precision, "one value", "0.3");
    });
  }
  benchmark_patterns(device, cells);
}

}  // namespace fdsolve

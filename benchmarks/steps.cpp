// Whole cases, stepped as `fdsolve` steps them.

#include <fmt/ranges.h>

#include <cstring>

#include "benchmarks/suites.hpp"
#include "benchmarks/timing.hpp"
#include "io/case/read_case.hpp"

namespace fdsolve {
namespace {

struct StepCase {
  const char* name;
  std::string text;
  std::vector<const char*> kernels;
};

std::vector<StepCase> step_cases(const Cell& cells) {
  const auto [x, y, z] = cells;
  const std::string grid =
      fmt::format("units: {{length: mm, temperature: K}}\ngrid: {{cells: [{}], spacing: 1}}\n",
                  fmt::join(cells, ", "));
  const std::string start = fmt::format("initial: {}\n", noise);
  const std::string steel = "geometry: [{material: steel}]\n";
  const std::string fixed = "boundaries: [{faces: all, fixed: 0.5}]\n";
  // Balls of two materials in a third, so that most rows of a tile cross several.
  const std::string balls = fmt::format(
      "geometry:\n- {{material: epoxy}}\n"
      "- {{material: copper, sphere: {{center: [0, 0, 0], radius: 11}}, repeat: {{count: [{}, {}, "
      "{}], pitch: [29, 31, 37]}}}}\n"
      "- {{material: glass, sphere: {{center: [9, 9, 9], radius: 14}}, repeat: {{count: [{}, {}, "
      "{}], pitch: [41, 43, 47]}}}}\n",
      1 + x / 29, 1 + y / 31, 1 + z / 37, 1 + x / 41, 1 + y / 43, 1 + z / 47);
  const auto axis = [](int count) {
    return fmt::format("{{edges: [0, {0}], cells: [{0}], growth: [{1}]}}", count, 1 + 1.0 / count);
  };
  const std::string stretched = fmt::format(
      "units: {{length: mm}}\ngrid: {{x: {}, y: {}, z: {}}}\n", axis(x), axis(y), axis(z));
  const auto laser = [&](const char* specific_heat) {
    return fmt::format(
        "units: {{length: um, temperature: K}}\ngrid: {{cells: [{}], spacing: 5}}\ninitial: 300 + "
        "{}\n"
        "materials:\n  alloy: {{conductivity: {{table: [[273, 10], [1600, 30]]}}, density: 8400, "
        "specific_heat: {},\n"
        "    latent_heat: 2e5, melting: [1410, 1620]}}\n"
        "sources: [{{beam: {{power: 195, absorptivity: 0.3, radius: 60, start: [{}, {}], path: "
        "[{{to: [1e6, 0], speed: 0.8}}]}}}}]\n",
        fmt::join(cells, ", "), noise, specific_heat, cells[0], 2.5 * cells[1]);
  };
  return {{"one material, insulated", grid + start + steel, {"tiled", "texture", "auto"}},
          {"one material, fixed faces", grid + start + steel + fixed, {"tiled", "auto"}},
          {"three materials",
           grid + start + balls + "boundaries: [{faces: z_min, fixed: 1}]\n",
           {"tiled", "auto"}},
          {"stretched grid", stretched + start + steel + fixed, {"auto"}},
          {"stretched, three materials", stretched + start + balls, {"auto"}},
          {"laser, k(T), melting", laser("600"), {"auto"}},
          {"laser, k(T), c(T), melting", laser("{table: [[273, 400], [1600, 700]]}"), {"auto"}}};
}

/// Steps for about `seconds`, after a batch to warm up.
double step_rate(Simulation& simulation, double seconds) {
  simulation.advance();
  const Index first = simulation.clock().step;
  const Stopwatch watch;
  while (watch.seconds() < seconds) simulation.advance();
  return static_cast<double>(simulation.problem().spec().grid.box().count() *
                             (simulation.clock().step - first)) /
         watch.seconds();
}

}  // namespace

double copy_rate(Device device, Index cells, Precision precision) {
  const std::size_t bytes = cells * bytes_of(precision);
  const Buffer<std::byte> from(device, bytes);
  const Buffer<std::byte> to(device, bytes);
  const auto copy = [&](const Buffer<std::byte>& source, const Buffer<std::byte>& target) {
    if (device == Device::cuda) return copy_bytes(device, target.data(), source.data(), bytes);
    constexpr std::size_t pieces = 64;
#pragma omp parallel for
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      const std::size_t start = bytes * piece / pieces;
      std::memcpy(target.data() + start, source.data() + start,
                  bytes * (piece + 1) / pieces - start);
    }
  };
  copy(to, from);
  return static_cast<double>(cells) / median_seconds(device, 5, 4, [&] { copy(from, to); });
}

void benchmark_steps(Device device, const Cell& cells, const std::string& filter) {
  const Index count = Box{{}, cells}.count();
  fmt::print("{:<44} {:>9} {:>9} {:>7} {:>9} {:>11}\n", "case", "Gcell/s", "copy", "ratio",
             "us/step", "bytes/cell");
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const char* precision_name = precision_names.at(static_cast<int>(precision));
    const double copy = copy_rate(device, count, precision);
    for (const StepCase& one : step_cases(cells)) {
      for (const std::string kernel : one.kernels) {
        const std::string name = fmt::format("{}, {}, {}", one.name, kernel, precision_name);
        if (name.find(filter) == std::string::npos ||
            (kernel == "texture" && device == Device::cpu))
          continue;
        const Case spec = parse_case(
            one.text + "solve: {steps: 1e9}\n", name,
            {"compute.kernel=" + kernel, fmt::format("compute.precision={}", precision_name)});
        const std::size_t free_before = free_bytes(device);
        Simulation simulation(spec, device);
        simulation.start();
        const double rate = step_rate(simulation, device == Device::cuda ? 0.3 : 1.5);
        const double used =
            static_cast<double>(free_before) - static_cast<double>(free_bytes(device));
        fmt::print("{:<44} {:>9.2f} {:>9.2f} {:>7.2f} {:>9.2f} {:>11.2f}\n", name, rate / 1e9,
                   copy / 1e9, rate / copy, 1e6 * static_cast<double>(count) / rate,
                   used / static_cast<double>(count));
      }
    }
  }
}

}  // namespace fdsolve

// What a pass costs a rank in the middle of many: its kernels, and its trade of halos.

#include <fmt/format.h>

#include "benchmarks/suites.hpp"
#include "benchmarks/timing.hpp"
#include "solver/stepping/slab_stepper.hpp"
#include "tests/support/random_rules.hpp"

namespace fdsolve {
namespace {

using Rule = UniformRule<double>;
constexpr int depth = 4;

void time_kernels(Device device, const Cell& slab) {
  const Layout layout = Layout::padded({slab[0], slab[1], slab[2] + 2 * max_depth}, {});
  const RandomRule<Rule> random(device, layout, 0);
  const std::vector<double> plane =
      random_cells<double>(Layout::padded({slab[0], slab[1], 1}, {}), 1);
  const Buffer<double> from(device, layout.size());
  const Buffer<double> to(device, layout.size());
  for (int z = 0; z < layout.cells[2]; ++z)
    copy_bytes(device, from.data() + z * layout.plane(), plane.data(),
               plane.size() * sizeof(double));
  Tally inflow(device);
  const auto milliseconds = [&](int first, int end) {
    const auto stepper =
        make_stepper<Rule>(device, Kernel::fused, layout,
                           layout.box().between(2, max_depth + first, max_depth + end), 1);
    return 1e3 * median_seconds(device, 5, 4, [&] {
             stepper->pass(random.rule, depth, from.data(), to.data(), inflow);
           });
  };
  const int edge = edge_thickness(slab[2], max_depth);
  fmt::print("{} steps: interior {:.3f} ms, edges {:.3f} ms\n", depth,
             edge > 0 ? milliseconds(edge, slab[2] - edge) : 0,
             edge > 0 ? 2 * milliseconds(0, edge) : milliseconds(0, slab[2]));
}

void time_trade(Device device, std::size_t bytes) {
  const Neighbours ring{
      {(ranks::own() + ranks::count() - 1) % ranks::count(), (ranks::own() + 1) % ranks::count()}};
  const Buffer<std::byte> memory(device, 4 * bytes);
  const auto block = [&](int number) { return Block{memory.data() + number * bytes, bytes}; };
  const double seconds = median_seconds(
      device, 5, 4, [&] { ring.trade(device, {block(0), block(1)}, {block(2), block(3)}); });
  if (ranks::is_first())
    fmt::print("{} bytes to and from each side: {:.3f} ms\n", bytes, 1e3 * seconds);
}

}  // namespace

void benchmark_halos(Device device, const Cell& slab) {
  if (ranks::is_first()) time_kernels(device, slab);
  ranks::wait_for_all();
  for (const std::size_t cells : {std::size_t{1}, std::size_t{depth} * slab[0] * slab[1]})
    time_trade(device, cells * sizeof(double));
}

}  // namespace fdsolve

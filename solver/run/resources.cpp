#include "solver/run/resources.hpp"

#include "solver/heat/problem.hpp"

namespace fdsolve {
namespace {

void require_memory(const Case& spec, Device device, double needed) {
  const int sharing = ranks::sharing(device);
  const auto available = static_cast<double>(free_bytes(device));
  ranks::wait_for_all();  // Or the first to go on would take memory that another has yet to count.
  needed *= sharing;
  if (needed <= available) return;
  const Cell cells = spec.grid.cells();
  spec.grid_origin.refuse(
      "{} x {} x {} cells need {:.3g} GB of {} memory{}, and {:.3g} GB are free", cells[0],
      cells[1], cells[2], needed / 1e9, device == Device::cuda ? "GPU" : "host",
      ranks::count() > 1 ? fmt::format(" for {} of the {} ranks", sharing, ranks::count()) : "",
      available / 1e9);
}

// Bytes a cell, beside those of the state, for the hardest materials and grids.
constexpr double steady_bytes = 60;
constexpr double implicit_bytes = 62;
constexpr double nonlinear_bytes = 28;

double solver_bytes(const Case& spec, Method method) {
  const auto real = static_cast<double>(bytes_of(spec.compute.precision));
  const double widening = sizeof(double) - real;
  double bytes = method == Method::super ? 3 * real : 0;
  if (method == Method::implicit) {
    const bool is_linear = std::ranges::all_of(spec.materials, &Material::is_linear);
    bytes = implicit_bytes + (is_linear ? 0 : nonlinear_bytes) + 2 * widening;
  }
  if (!spec.solve.starts_steady && spec.solve.type != SolveType::effective) return bytes;
  const bool varies = std::ranges::any_of(spec.materials, &Material::conductivity_varies);
  return std::max(bytes, steady_bytes + (varies ? nonlinear_bytes : 0) + 4 * widening);
}

}  // namespace

MemoryNeed memory_need(const Case& spec, Method method) {
  const auto real = static_cast<double>(bytes_of(spec.compute.precision));
  const Layout layout = domain_of(spec).layout();
  const double size = static_cast<double>(layout.plane()) * layout.cells[2];
  double stepping = (spec.compute.kernel == Kernel::texture ? 4 : 2) * real + 1;
  stepping += solver_bytes(spec, method);
  double written = spec.output.writes_fields ? real + 1 : 0;
  double saved = spec.checkpoint.is_enabled ? 8 : 0;
  for (const OutputField field : spec.output.fields) {
    stepping += is_gathered(field) ? 8 : 0;
    saved += is_gathered(field) ? 8 : 0;
    written += field == OutputField::material ? 1 : field <= OutputField::flux ? 3 * real : real;
  }
  return {size * (stepping + (spec.output.hot_spots ? 8 : 0)),
          size * (written + std::max(written, saved) + 1)};
}

bool can_hold(const Case& spec, Method method, Device device) {
  const double needed = memory_need(spec, method).device * ranks::sharing(device);
  return !ranks::any(needed > 0.95 * static_cast<double>(total_bytes(device)));
}

Device choose_device(const Case& spec) {
  Device device = Device::cpu;
  if (spec.compute.device != Device::cpu) {
    const std::optional<std::string> obstacle = why_no_gpu(ranks::place_on_machine());
    if (obstacle && spec.compute.device)
      spec.compute.device_origin.refuse("there is no GPU to use: {}", *obstacle);
    if (!ranks::any(obstacle.has_value())) device = Device::cuda;
  }

  const MemoryNeed need = memory_need(spec, spec.solve.method);
  require_memory(spec, device, need.device);
  require_memory(spec, Device::cpu, need.files + (device == Device::cpu ? need.device : 0));
  return device;
}

void require_memory_for(const Case& spec, Method method, Device device) {
  if (spec.solve.method != Method::automatic || method == Method::euler) return;
  // A GPU holds the state by now. The host gives pages only once they are written.
  const MemoryNeed need = memory_need(spec, method);
  require_memory(spec, device,
                 need.device + (device == Device::cpu ? need.files
                                                      : -static_cast<double>(peak_bytes(device))));
}

}  // namespace fdsolve

#include "solver/heat/surface.hpp"

#include <cmath>
#include <numeric>

namespace fdsolve {
namespace {
constexpr double stefan_boltzmann = 5.670374419e-8;
}

Surface::Surface(const Case& spec, const Boundary& boundary, const Patch& patch,
                 const Domain& domain, Device device)
    : boundary_(&boundary),
      unit_(&spec.unit),
      area_(patch.area),
      is_slanted_(patch.is_slanted),
      face_count_(std::reduce(patch.counts.begin(), patch.counts.end())),
      faces_(device, patch.faces),
      beside_(device, patch.beside),
      ambient_(boundary.ambient, spec.grid, domain, device),
      transfer_(boundary.transfer, spec.grid, domain, device),
      flux_(boundary.flux, spec.grid, domain, device),
      emissivity_(boundary.emissivity, spec.grid, domain, device),
      surroundings_(boundary.surroundings, spec.grid, domain, device) {}

PatchView Surface::during(const Interval& interval) const {
  SurfaceLaw law;
  law.is_fixed = boundary_->is_fixed;
  law.ambient = ambient_.during(interval);
  law.transfer = transfer_.during(interval);
  if (boundary_->transfer_is_total) law.transfer.factor /= area_;
  law.flux = flux_.supply(interval);
  if (!boundary_->power.is_zero()) law.even_flux = supplied(boundary_->power, interval) / area_;
  law.emission = emissivity_.during(interval);
  law.emission.factor *= stefan_boltzmann * std::pow(unit_->kelvins_per_degree, 4);
  law.surroundings = surroundings_.during(interval);
  law.absolute_zero = unit_->absolute_zero;
  if (law.transfer.factor < 0 || law.emission.factor < 0) {
    (law.transfer.factor < 0 ? boundary_->transfer : boundary_->emissivity)
        .origin.refuse("the value is negative at t = {:g} s", interval.start);
  }
  return {faces_.data(), static_cast<int>(faces_.size()), law};
}

PatchView Surface::stiffest() const {
  const double transfer =
      boundary_->transfer.upper_bound() / (boundary_->transfer_is_total ? area_ : 1);
  SurfaceLaw law;
  // However hot it gets, no surface loses heat faster than one at a fixed temperature.
  law.is_fixed = boundary_->is_fixed || !boundary_->emissivity.is_zero() || std::isinf(transfer);
  law.transfer.factor = law.is_fixed ? 0 : transfer;
  return {faces_.data(), static_cast<int>(faces_.size()), law};
}

bool Surface::is_even() const {
  return (boundary_->is_fixed || !is_slanted_) && boundary_->emissivity.is_zero() &&
         std::ranges::none_of(boundary_->inputs(), &Value::varies_in_place);
}

bool Surface::varies_in_time() const {
  return std::ranges::any_of(boundary_->inputs(), &Value::varies_in_time);
}

}  // namespace fdsolve

#include "solver/heat/heat_state.hpp"

#include "kernels/ops/history.hpp"

namespace fdsolve {

HeatState::HeatState(const Problem& problem)
    : problem_(problem),
      precision_(problem.spec().compute.precision),
      has_enthalpy_(problem.has_material(&Material::has_enthalpy)) {
  const Index size = problem.body().layout().size();
  for (Buffer<std::byte>& field : fields_)
    field = Buffer<std::byte>(problem.device(), size * bytes_of(precision_));
  for (const OutputField field :
       {OutputField::peak, OutputField::dose, OutputField::cooling_rate}) {
    if (problem.spec().output.fields.contains(field))
      gathered_[field] = Buffer<double>(problem.device(), size);
  }
}

void HeatState::paint_image(const Image& image, const Coverage& region,
                            const FieldView& field) const {
  // In slabs, so that the device never holds a second copy of the image.
  const Box own = problem_.domain().owned();
  const Index plane = Index{own.size(0)} * own.size(1);
  const int planes = static_cast<int>(std::clamp<Index>((1 << 21) / plane, 1, own.size(2)));
  std::vector<double> values(plane * planes);
  const Buffer<double> staged(problem_.device(), values.size());
  for (int z = own.low[2]; z < own.high[2]; z += planes) {
    const Coverage slab{own.between(2, z, std::min(z + planes, own.high[2])), region.parts};
    image.widen((z - own.low[2]) * plane, slab.box.count(), values.data());
    staged.upload(values);
    for_each(problem_.device(), slab.box,
             PaintArray{problem_.body().view(), slab, staged.data(), field});
  }
  synchronize(problem_.device());
}

void HeatState::paint_initial(const FieldView& field) const {
  const Case& spec = problem_.spec();
  const Device device = problem_.device();
  const BodyView& body = problem_.body().view();
  const auto paint = [&](const Coverage& region, const PlaceValue& value) {
    const PaintValue operation{body, region, value, field, false};
    for_each(device, operation.runs(), operation);
    synchronize(device);
  };
  const Region& first = spec.initial.front().region;
  if (first.shape || !first.name.empty()) {
    paint(problem_.regions().cover(Region{}, Holding::centres).coverage, {not_a_number});
  }
  for (const InitialEntry& entry : spec.initial) {
    const CoveredCells cells = problem_.cover(entry.region, Holding::centres, field);
    if (entry.image) {
      paint_image(*entry.image, cells.coverage, field);
    } else {
      const DeviceValue value(entry.value, spec.grid, problem_.domain(), device);
      paint(cells.coverage, value.during({}));
    }
  }
  if (!std::isfinite(problem_.body().measure_solid(field).sum()))
    spec.initial_origin.refuse("there is no finite value for {}",
                               find_non_finite(field).value_or("some cells"));
}

void HeatState::initialise() {
  paint_initial(current());
  // Single precision has rounded the values at their full size, so they are painted again.
  if (const std::optional<double> better = better_reference()) {
    reference_ = *better;
    paint_initial(current());
  }
  start_from_temperature();
}

void HeatState::adopt(const FieldView& temperature) {
  if (precision_ == Precision::float32) {
    const Moments stored = problem_.body().measure_solid(temperature);
    reference_ = temperature.reference + (stored.min + stored.max) / 2;
  }
  convert(temperature, current(), Convert::To::same);
  start_from_temperature();
}

void HeatState::convert(const FieldView& from, const FieldView& to, Convert::To quantity) const {
  for_each(problem_.device(), problem_.domain().owned(),
           Convert{problem_.body().view(), from, to, quantity});
}

void HeatState::start_from_temperature() {
  if (const auto peak = gathered_.find(OutputField::peak); peak != gathered_.end())
    convert(current(), {peak->second.data()}, Convert::To::same);
  if (has_enthalpy_) convert(current(), current(), Convert::To::state);
  next_is_temperature_ = false;
}

void HeatState::gather(double step) {
  if (gathered_.empty()) return;
  const auto data = [&](OutputField field) {
    return gathered_.contains(field) ? gathered_.at(field).data() : nullptr;
  };
  const TemperatureUnit& unit = problem_.spec().unit;
  for_each(problem_.device(), problem_.domain().owned(),
           GatherHistory{{problem_.body().view(), current(), next(), step},
                         data(OutputField::peak),
                         data(OutputField::dose),
                         data(OutputField::cooling_rate),
                         unit.from_kelvin(273.15),
                         unit.kelvins_per_degree});
}

void HeatState::restore(const Image& stored, double reference) {
  paint_image(stored, problem_.regions().cover(Region{}, Holding::centres).coverage,
              {fields_[0].data(), precision_});
  reference_ = reference;
}

void HeatState::restore(OutputField gathered, const Image& values) {
  paint_image(values, problem_.regions().cover(Region{}, Holding::centres).coverage,
              {gathered_.at(gathered).data()});
}

FieldView HeatState::next() {
  next_is_temperature_ = false;
  return view(fields_[1]);
}

void HeatState::swap() { std::swap(fields_[0], fields_[1]); }

FieldView HeatState::temperature() {
  if (!has_enthalpy_) return current();
  if (!next_is_temperature_) {
    convert(current(), next(), Convert::To::temperature);
    next_is_temperature_ = true;
  }
  return view(fields_[1]);
}

FieldView HeatState::temperature_with_halo() {
  const FieldView values = temperature();
  problem_.domain().exchange(problem_.device(), values);
  return values;
}

std::optional<double> HeatState::better_reference() const {
  if (precision_ == Precision::float64) return std::nullopt;
  const Moments stored = problem_.body().measure_solid(current());
  const double middle = static_cast<float>((stored.min + stored.max) / 2);
  // All values are then within a factor of two of the middle, so subtracting it is exact.
  if (!(std::fabs(middle) > stored.max - stored.min)) return std::nullopt;
  return reference_ + middle;
}

void HeatState::recentre() {
  const std::optional<double> better = better_reference();
  if (!better) return;
  const FieldView before = current();
  reference_ = *better;
  next_is_temperature_ = false;
  convert(before, current(), Convert::To::same);
}

std::optional<std::string> HeatState::find_non_finite(const FieldView& field) const {
  const Domain& domain = problem_.domain();
  const std::optional<Cell> cell = domain.first_of_all(
      reduce(problem_.device(), domain.owned(), FindNonFinite{problem_.body().view(), field})
          .found());
  return cell ? std::optional(problem_.describe(*cell)) : std::nullopt;
}

}  // namespace fdsolve

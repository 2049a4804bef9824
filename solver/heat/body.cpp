#include "solver/heat/body.hpp"

namespace fdsolve {
namespace {

MaterialView describe(const Material& material, const std::vector<CurveSegment<double>>& curve,
                      int first_segment) {
  const int count = static_cast<int>(curve.size());
  MaterialView view{first_segment, count, material.base_capacity(), infinity, infinity};
  if (!material.melting) return view;
  const auto [latent_heat, solidus, liquidus] = *material.melting;
  const MaterialCurve<double> host{curve.data(), count};
  view.solidus_state = host.state(solidus);
  view.half_molten_state =
      solidus < liquidus
          ? host.state((solidus + liquidus) / 2)
          : (view.solidus_state + (&host.at_temperature(solidus) + 1)->end_state) / 2;
  return view;
}

}  // namespace

Body::Body(const Case& spec, Device device, PartMap map, std::vector<Kind> part_of_kind)
    : device_(device),
      domain_(map.domain),
      parts_(map.parts),
      has_voids_(map.has_voids()),
      tables_(device) {
  Material nothing;
  nothing.conductivity.fill(Table::constant(0));
  host_segments_ = nothing.curve();
  host_materials_.push_back({0, 1, 0, infinity, infinity});
  for (const Material& material : spec.materials) {
    const auto curve = material.curve();
    host_materials_.push_back(describe(material, curve, static_cast<int>(host_segments_.size())));
    host_segments_.insert(host_segments_.end(), curve.begin(), curve.end());
  }
  const std::size_t count = host_materials_.size();
  host_contacts_.resize(count * count);
  for (const auto& [between, resistance] : spec.contacts) {
    host_contacts_[(between[0] + 1) * count + between[1] + 1] = resistance;
    host_contacts_[(between[1] + 1) * count + between[0] + 1] = resistance;
  }

  part_of_kind.resize(kind_limit);
  std::vector<Kind> material_of_kind;
  for (const Kind part : part_of_kind)
    material_of_kind.push_back(static_cast<Kind>(parts_[part].material + 1));
  kinds_ = device == Device::cpu
               ? std::move(map.labels)
               : Buffer<Kind>(device, std::span<const Kind>(map.labels.data(), map.labels.size()));

  view_.grid = {domain_.layout(), domain_.whole(), spec.grid.periodic};
  for (int axis = 0; axis < 3; ++axis) {
    view_.grid.edges[axis] = tables_.keep(spec.grid.axes[axis].edges()) - domain_.whole().low[axis];
    std::vector<double> widths;
    for (int position = 0; position < layout().cells[axis]; ++position)
      widths.push_back(spec.grid.axes[axis].widths()[domain_.global(axis, position)]);
    view_.grid.widths[axis] = tables_.keep(widths);
  }
  view_.grid.uniform_volume = spec.grid.is_uniform() ? spec.grid.volume({}) : 0;
  view_.cells = {kinds_.data(), tables_.keep(part_of_kind), tables_.keep(material_of_kind),
                 map.first_solid};
  view_.materials = tables_.keep(host_materials_);
  view_.segments = tables_.keep(host_segments_);
  view_.material_count = static_cast<int>(count);
  view_.contact_resistance = tables_.keep(host_contacts_);
}

int Body::kind_at(const Cell& cell) const {
  if (kinds_.size() == 0) return view_.cells.first_solid;
  Kind kind = 0;
  if (domain_.slab().contains(cell))
    copy_bytes(device_, &kind, kinds_.data() + layout().index(domain_.local(cell)), sizeof(kind));
  return ranks::sum<int>(kind);
}

std::vector<Moments> Body::measure_parts(const FieldView& field) const {
  std::vector<Moments> moments(parts_.size());
  const double cell_volume = view_.grid.uniform_volume;
  const auto whole = std::ranges::find(parts_, domain_.whole().count(), &Part::cells);
  if (whole != parts_.end() && cell_volume > 0) {
    moments[whole - parts_.begin()] = with_real(field.precision, [&]<class Real>(Real) {
      return reduce(device_, domain_.owned(), MeasureEveryCell<Real>{layout(), field.as<Real>()});
    });
  } else {
    for (int first = view_.cells.first_solid; first < std::ssize(parts_);
         first += MeasureParts::count) {
      const int count = std::min<int>(MeasureParts::count, static_cast<int>(parts_.size()) - first);
      Box box;
      for (int i = 0; i < count; ++i) box = box.hull(parts_[first + i].box);
      const auto measured =
          reduce(device_, domain_.own_part(box), MeasureParts{view_, field, first, count});
      std::copy_n(measured.parts.begin(), count, moments.begin() + first);
    }
  }
  ranks::merge_each(moments);
  for (Moments& part : moments) {
    part.weighted = {part.sum() * (cell_volume > 0 ? cell_volume : 1)};
    part.weights = {part.weight() * (cell_volume > 0 ? cell_volume : 1)};
  }
  return moments;
}

Moments Body::measure_solid(const FieldView& field) const {
  Moments solid;
  for (const Moments& part : measure_parts(field)) solid.merge(part);
  return solid;
}

}  // namespace fdsolve

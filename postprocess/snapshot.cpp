#include "postprocess/snapshot.hpp"

#include <cstring>
#include <utility>

#include "kernels/ops/export.hpp"

namespace fdsolve {
namespace {

constexpr std::size_t slab_bytes = 16 << 20;

VoxelType type_of(Precision precision) {
  return precision == Precision::float32 ? VoxelType::float32 : VoxelType::float64;
}

}  // namespace

Snapshot::Snapshot(const Body& body, std::string name, VoxelType type, int components,
                   bool stays_on_device, const Writer& write)
    : name_(std::move(name)),
      type_(type),
      components_(components),
      layout_(body.layout()),
      is_padded_(layout_.pitch != layout_.cells[0]) {
  const Device device = body.device();
  const std::size_t plane_bytes = layout_.plane() * cell_bytes();
  const std::size_t bytes = plane_bytes * layout_.cells[2];
  if (device == Device::cpu ||
      (stays_on_device && bytes > slab_bytes && bytes < free_bytes(device) / 2)) {
    memory_ = Buffer<std::byte>(device, bytes);
    write(layout_.box(), memory_.data());
    synchronize(device);
    return;
  }
  memory_ = Buffer<std::byte>(Device::cpu, bytes);
  const int planes =
      static_cast<int>(std::clamp<std::size_t>(slab_bytes / plane_bytes, 1, layout_.cells[2]));
  const Buffer<std::byte> slab(device, planes * plane_bytes);
  for (Box box = layout_.box(); box.low[2] < layout_.cells[2]; box.low[2] += planes) {
    box.high[2] = std::min(box.low[2] + planes, layout_.cells[2]);
    write(box, slab.data());
    copy_bytes(device, memory_.data() + box.low[2] * plane_bytes, slab.data(),
               box.size(2) * plane_bytes);
  }
}

std::byte* Snapshot::on_host() {
  if (memory_.device() != Device::cpu) {
    Buffer<std::byte> host(Device::cpu, memory_.size());
    // In pieces, between which the stepping thread can reach the driver.
    for (std::size_t done = 0; done < host.size(); done += slab_bytes) {
      copy_bytes(memory_.device(), host.data() + done, memory_.data() + done,
                 std::min(slab_bytes, host.size() - done));
    }
    memory_ = std::move(host);
  }
  if (std::exchange(is_padded_, false)) {
    const std::size_t row_bytes = layout_.cells[0] * cell_bytes();
    for (Index row = 1; row < Index{layout_.cells[1]} * layout_.cells[2]; ++row) {
      std::memmove(memory_.data() + row * row_bytes,
                   memory_.data() + row * layout_.pitch * cell_bytes(), row_bytes);
    }
  }
  return memory_.data();
}

Snapshot Snapshots::values(std::string name, const FieldView& from, Precision precision,
                           bool as_liquid_fraction) const {
  const Body& body = problem_.body();
  return {
      body, std::move(name), type_of(precision), 1, run_goes_on_, [&](const Box& planes, void* to) {
        for_each(body.device(), planes,
                 ExportValue{body.view(),
                             from,
                             as_liquid_fraction,
                             {to, precision},
                             body.layout().index(planes.low)});
      }};
}

Snapshot Snapshots::unknown(std::string name) const {
  return values(std::move(name), state_.temperature(), state_.current().precision);
}

Snapshot Snapshots::state() const {
  const FieldView state = state_.current();
  return values("state", {state.data, state.precision}, state.precision);
}

Snapshot Snapshots::gathered(OutputField field) const {
  return values(output_field_names.at(static_cast<int>(field)),
                {state_.gathered().at(field).data()}, Precision::float64);
}

Snapshot Snapshots::labels(std::string name, const std::function<int(int)>& label) const {
  const Body& body = problem_.body();
  ExportLabel operation{body.view()};
  for (int material = 0; material < body.view().material_count; ++material) {
    operation.label_of_material[material] = static_cast<std::uint8_t>(label(material - 1));
  }
  return {
      body, std::move(name), VoxelType::uint8, 1, run_goes_on_, [&](const Box& planes, void* to) {
        operation.to = static_cast<std::uint8_t*>(to);
        operation.first = body.layout().index(planes.low);
        for_each(body.device(), planes, operation);
      }};
}

Snapshot Snapshots::field(OutputField field) const {
  const Body& body = problem_.body();
  const std::string name = output_field_names.at(static_cast<int>(field));
  const Precision precision = state_.current().precision;
  switch (field) {
    case OutputField::gradient: {
      const GradientField gradient(problem_);
      return {body, name, type_of(precision), 3, run_goes_on_, [&](const Box& planes, void* to) {
                gradient.write<3>(state_.temperature(), planes, to);
              }};
    }
    case OutputField::flux: {
      const FaceReader faces{body.view(), problem_.surfaces_at(time_), state_.temperature()};
      return {body, name, type_of(precision), 3, run_goes_on_, [&](const Box& planes, void* to) {
                for_each(body.device(), planes,
                         ExportFlux{faces, {to, precision}, body.layout().index(planes.low)});
              }};
    }
    case OutputField::material:
      return labels(name, [](int material) { return material + 1; });
    case OutputField::liquid_fraction:
      return values(name, state_.current(), precision, true);
    default:
      return values(name, {state_.gathered().at(field).data()}, precision);
  }
}

}  // namespace fdsolve

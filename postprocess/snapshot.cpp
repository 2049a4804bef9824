#include "postprocess/snapshot.hpp"

#include <cstring>
#include <utility>

#include "kernels/ops/export.hpp"

namespace fdsolve {
namespace {

constexpr std::size_t slab_bytes = 16 << 20;

Index start_of(const Body& body, const Box& planes) {
  return body.layout().plane() * planes.low[2];
}

VoxelType type_of(Precision precision) {
  return precision == Precision::float32 ? VoxelType::float32 : VoxelType::float64;
}

}  // namespace

Snapshot::Snapshot(const Body& body, std::string name, VoxelType type, int components,
                   bool stays_on_device, const Writer& write)
    : name_(std::move(name)), type_(type), components_(components), domain_(&body.domain()) {
  const Device device = body.device();
  const Box own = domain_->owned();
  const std::size_t plane_bytes = domain_->layout().plane() * cell_bytes();
  const std::size_t bytes = plane_bytes * own.size(2);
  if (device == Device::cpu || (stays_on_device && bytes > slab_bytes &&
                                bytes < free_bytes(device) / (2 * ranks::on_machine()))) {
    memory_ = Buffer<std::byte>(device, bytes);
    write(own, memory_.data());
    synchronize(device);
    return;
  }
  memory_ = Buffer<std::byte>(Device::cpu, bytes);
  const int planes =
      static_cast<int>(std::clamp<std::size_t>(slab_bytes / plane_bytes, 1, own.size(2)));
  const Buffer<std::byte> slab(device, planes * plane_bytes);
  for (int z = own.low[2]; z < own.high[2]; z += planes) {
    const Box box = own.between(2, z, std::min(z + planes, own.high[2]));
    write(box, slab.data());
    copy_bytes(device, memory_.data() + (z - own.low[2]) * plane_bytes, slab.data(),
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
  const Layout& layout = domain_->layout();
  const Box own = domain_->owned();
  if (!std::exchange(is_packed_, true) && memory_.size() > bytes()) {
    const std::size_t row_bytes = own.size(0) * cell_bytes();
    std::byte* to = memory_.data();
    for (int z = 0; z < own.size(2); ++z) {
      for (int y = own.low[1]; y < own.high[1]; ++y, to += row_bytes)
        std::memmove(to, memory_.data() + layout.index({0, y, z}) * cell_bytes(), row_bytes);
    }
  }
  return memory_.data();
}

Snapshot Snapshots::values(std::string name, const FieldView& from, Precision precision,
                           bool as_liquid_fraction) const {
  const Body& body = problem_.body();
  return {
      body, std::move(name), type_of(precision), 1, run_goes_on_, [&](const Box& planes, void* to) {
        for_each(
            body.device(), planes,
            ExportValue{
                body.view(), from, as_liquid_fraction, {to, precision}, start_of(body, planes)});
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
        operation.first = start_of(body, planes);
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
      const FieldView temperature = state_.temperature_with_halo();
      return {body, name, type_of(precision), 3, run_goes_on_, [&](const Box& planes, void* to) {
                gradient.write<3>(temperature, planes, to);
              }};
    }
    case OutputField::flux: {
      const FaceReader faces{body.view(), problem_.surfaces_at(time_),
                             state_.temperature_with_halo()};
      return {body, name, type_of(precision), 3, run_goes_on_, [&](const Box& planes, void* to) {
                for_each(body.device(), planes,
                         ExportFlux{faces, {to, precision}, start_of(body, planes)});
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

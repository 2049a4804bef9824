#include "io/case/fingerprints.hpp"

#include <fmt/ranges.h>
#include <xxhash.h>

#include "io/checksum.hpp"

namespace fdsolve {
namespace {

class Digest {
 public:
  template <class... Parts>
  static std::string of(const Parts&... parts) {
    Digest digest;
    digest.add_all(parts...);
    return fmt::format("{:016x}", digest.hash_);
  }

 private:
  template <class... Parts>
  void add_all(const Parts&... parts) {
    (add(parts), ...);
  }

  void add_bytes(const void* data, std::size_t size) {
    hash_ = XXH3_64bits_withSeed(data, size, hash_);
  }

  /// To twelve digits, so that a change of units does not count.
  void add(double number) {
    const std::string text = fmt::format("{:.11e}", number + 0.0);
    add_bytes(text.data(), text.size());
  }

  void add(const std::string& text) { add_bytes(text.data(), text.size()); }

  template <std::ranges::sized_range Range>
  void add(const Range& range) {
    add(static_cast<double>(range.size()));
    for (const auto& item : range) add(item);
  }

  template <class Holder>
    requires requires(Holder holder) { *holder; }
  void add(const Holder& holder) {
    add(holder ? 1 : 0);
    if (holder) add(*holder);
  }

  template <class... Options>
  void add(const std::variant<Options...>& choice) {
    add(static_cast<double>(choice.index()));
    std::visit([&](const auto& option) { add(option); }, choice);
  }

  void add(std::monostate /*nothing*/) {}
  void add(const Table::Row& row) { add_all(row.argument, row.value); }
  void add(const Table& table) { add(table.rows); }
  void add(const Pulse& pulse) { add_all(pulse.on_time, pulse.off_time, pulse.count); }
  void add(const Instruction& step) { add_all(static_cast<int>(step.code), step.constant); }
  void add(const Expression& expression) { add(expression.code); }
  void add(const Value& value) { add_all(value.factor, value.form); }
  void add(const Bounds& box) { add_all(box.min, box.max); }
  void add(const Sphere& sphere) { add_all(sphere.centre, sphere.radius); }
  void add(const Cylinder& cylinder) { add_all(cylinder.from, cylinder.to, cylinder.radius); }
  void add(const Mesh& mesh) { add(mesh.vertices); }
  void add(const Image& image) {
    add(checksum(image.bytes.data(), image.bytes.size(), image.held, image.cells));
  }
  void add(const Filling& filling) { add_all(filling.is_void, filling.index); }
  void add(const LabelledImage::Label& label) {
    add_all(label.lowest, label.highest, label.filling);
  }
  void add(const LabelledImage& image) { add_all(image.image, image.labels); }
  void add(const GeometryEntry& entry) {
    add_all(entry.filling, entry.shape, entry.image, entry.shifts);
  }
  void add(const Material::Melting& melting) {
    add_all(melting.latent_heat, melting.solidus, melting.liquidus);
  }
  void add(const Material& one) {
    add_all(one.conductivity, one.density, one.specific_heat, one.melting);
  }
  void add(const Contact& contact) { add_all(contact.materials, contact.resistance); }
  void add(const RawStencil& stencil) { add_all(stencil.beside, stencil.centre); }
  void add(const Region& region) { add_all(region.name, region.shape); }
  void add(const Beam::Leg& leg) {
    add_all(leg.start_time, leg.end_time, leg.from, leg.to, leg.power);
  }
  void add(const Beam& beam) { add_all(beam.absorptivity, beam.radius, beam.depth, beam.path); }

  void add(const Axis& axis) {
    add_all(axis.edges().front(), axis.edges().back());
    if (!axis.is_even()) add(axis.widths());
  }

  void add(const Boundary& one) {
    add_all(one.sides, one.voids, one.within, one.is_fixed, one.ambient, one.transfer,
            one.transfer_is_total, one.flux, one.power, one.emissivity, one.surroundings);
  }

  void add(const Source& one) {
    add_all(one.region, one.block, one.strength, one.is_total, one.image, one.scale, one.exchange,
            one.ambient, one.beam);
  }

  XXH64_hash_t hash_ = 0;
};

}  // namespace

std::map<std::string, std::string> take_fingerprints(const Case& spec) {
  return {{"grid cells", fmt::format("{}", fmt::join(spec.grid.cells(), " x "))},
          {"grid", Digest::of(spec.grid.axes, spec.grid.periodic)},
          {"precision", precision_names.at(static_cast<int>(spec.compute.precision))},
          {"temperature unit", spec.unit.name.empty() ? "none" : spec.unit.name},
          {"materials", Digest::of(spec.materials)},
          {"stencil", Digest::of(spec.stencil)},
          {"geometry", Digest::of(spec.geometry)},
          {"contacts", Digest::of(spec.contacts)},
          {"boundaries", Digest::of(spec.boundaries)},
          {"sources", Digest::of(spec.sources)}};
}

}  // namespace fdsolve

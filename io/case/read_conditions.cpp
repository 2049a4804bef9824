// `initial` and `boundaries`.

#include "io/case/sections.hpp"
#include "io/checkpoint.hpp"

namespace fdsolve {
namespace {

using Over = ValueReader::Over;
using Sign = ValueReader::Sign;

/// A checkpoint's field, in this case's unit.
Image field_of_checkpoint(CaseReader& reader, const ImageRequest& request) {
  const Checkpoint checkpoint = Checkpoint::load_or_refuse(request.path, request.origin);
  const Image& field = checkpoint.arrays.at("field");
  Image values(field.cells, VoxelType::float64);
  field.widen(0, field.count(), values.as<double>());
  const std::optional<TemperatureUnit> theirs =
      find_temperature_unit(checkpoint.fingerprints.at("temperature unit"));
  const TemperatureUnit& ours = reader.spec.unit;
  if (theirs && !ours.name.empty() && theirs->name != ours.name) {
    for (double& value : std::span(values.as<double>(), values.count()))
      value = ours.from_kelvin(theirs->to_kelvin(value));
  } else if (theirs && ours.name.empty() && theirs->absolute_zero != 0) {
    request.origin.refuse(
        "the checkpoint is in {}; say what this case is in with `units.temperature`", theirs->name);
  }
  return values;
}

InitialEntry read_initial_value(CaseReader& reader, const Entry& entry) {
  if (!entry.is_map()) {
    return {reader.values.value(entry, dimension::temperature, Over::place), {}, {entry.origin()}};
  }
  const ImageRequest request = reader.values.image_request(entry);
  reader.values.note_bare_temperature(entry.origin());
  const bool is_checkpoint = !request.dataset && Checkpoint::looks_like_one(request.path);
  return {{},
          is_checkpoint ? reader.adopt(field_of_checkpoint(reader, request), request.origin)
                        : reader.image(request),
          {entry.origin()}};
}

void read_faces(CaseReader& reader, const Entry& entry, Boundary& boundary) {
  const Case& spec = reader.spec;
  Entry::Words words = face_names;
  words.insert(words.end(), spec.voids.begin(), spec.voids.end());
  for (const Entry& item : entry.items()) {
    const int index = item.choice("face", words);
    if (index < side_count) {
      if (spec.grid.periodic.at(axis_of(index)))
        item.refuse("the grid is periodic along {}, and has no face there", "xyz"[axis_of(index)]);
      boundary.sides |= 1U << index;
    } else if (index == side_count) {
      boundary.sides = all_sides;
      for (int each = 0; each < std::ssize(spec.voids); ++each) boundary.voids.insert(each);
    } else {
      boundary.voids.insert(index - side_count - 1);
    }
  }
}

void read_convection(CaseReader& reader, const Entry& entry, Boundary& boundary) {
  const std::optional<Entry> strength =
      entry.allow(keys_of("convection")).one_of({"h", "resistance"});
  if (!strength) entry.refuse("give `h` or `resistance`");
  boundary.transfer_is_total = strength->key() == "resistance";
  if (boundary.transfer_is_total) {
    const Dimension& kind = reader.pick(dimension::resistance, dimension::number);
    boundary.transfer = {
        1 / reader.values.number(*strength, kind, Sign::positive), {}, strength->origin()};
  } else {
    boundary.transfer =
        reader.values.value(*strength, reader.pick(dimension::transfer, dimension::speed),
                            Over::both, Sign::not_negative);
  }
  boundary.ambient = reader.values.value(entry["ambient"], dimension::temperature);
}

void read_radiation(CaseReader& reader, const Entry& entry, Boundary& boundary) {
  entry.allow(keys_of("radiation"));
  reader.values.need_absolute_temperatures(entry.origin(), "radiation");
  boundary.emissivity =
      reader.values.value(entry["emissivity"], dimension::number, Over::both, Sign::not_negative);
  const double highest = boundary.emissivity.upper_bound();
  if (highest > 1 && highest < infinity) entry["emissivity"].refuse("an emissivity is at most 1");
  boundary.surroundings = reader.values.value(entry["ambient"], dimension::temperature);
}

Boundary read_boundary(CaseReader& reader, const Entry& entry) {
  entry.allow(keys_of("boundary"));
  Boundary boundary{entry.origin()};
  if (const auto name = entry.find("name")) {
    boundary.name = checked_name(name->text(), name->origin());
    if (std::ranges::count(reader.spec.boundaries, boundary.name, &Boundary::name) > 0)
      name->refuse("another boundary has this name");
  }
  read_faces(reader, entry["faces"], boundary);
  if (const auto within = entry.find("within")) {
    boundary.within = reader.shape_in(within->allow(shape_keys));
    if (!boundary.within) within->refuse("give a shape");
  }
  ValueReader& values = reader.values;
  if (const auto fixed = entry.find("fixed")) {
    boundary.is_fixed = true;
    boundary.ambient = values.value(*fixed, dimension::temperature);
  }
  if (const auto flux = entry.find("flux"))
    boundary.flux = values.value(*flux, reader.pick(dimension::flux, dimension::number));
  if (const auto power = entry.find("power"))
    boundary.power =
        values.value(*power, reader.pick(dimension::power, dimension::number), Over::time);
  if (const auto convection = entry.find("convection"))
    read_convection(reader, *convection, boundary);
  if (const auto radiation = entry.find("radiation")) read_radiation(reader, *radiation, boundary);
  for (const std::string key : {"flux", "power", "convection", "radiation"}) {
    entry.one_of({"fixed", key});
    if (entry.has(key) && !(key == "flux" && boundary.flux.is_zero()))
      reader.need_real_materials(entry[key]);
  }
  return boundary;
}

}  // namespace

void read_initial(CaseReader& reader) {
  SolveSettings& solve = reader.spec.solve;
  if (solve.type != SolveType::transient && !reader.root.has("initial")) return;
  const Entry section = reader.root["initial"];
  reader.spec.initial_origin = section.origin();
  if (section.is_word("steady")) {
    if (!reader.spec.is_physical) section.refuse("this needs `materials`");
    solve.starts_steady = true;
    return;
  }
  if (!section.is_list() && !section.has("value")) {
    reader.spec.initial.push_back(read_initial_value(reader, section));
    return;
  }
  for (const Entry& item : section.items()) {
    InitialEntry entry = read_initial_value(reader, item.allow({"value", "region"})["value"]);
    if (const auto region = item.find("region")) {
      if (entry.image) region->refuse("an image fills the grid, and takes no region");
      entry.region = reader.region(*region);
    }
    reader.spec.initial.push_back(std::move(entry));
  }
  if (reader.spec.initial.empty()) section.refuse("the value is missing");
}

void read_boundaries(CaseReader& reader) {
  for (const Entry& entry : reader.list("boundaries"))
    reader.spec.boundaries.push_back(read_boundary(reader, entry));
}

}  // namespace fdsolve

#include <cmath>
#include <numeric>

#include "io/case/sections.hpp"
#include "io/input/data_files.hpp"

namespace fdsolve {
namespace {

using Over = ValueReader::Over;
using Sign = ValueReader::Sign;
using Spot = std::array<double, 2>;

Value read_scale(ValueReader& values, const Entry& entry) {
  if (!entry.has("pulse")) return values.value(entry, dimension::number, Over::time);
  const Entry pulse = entry.allow({"pulse"})["pulse"];
  pulse.allow(keys_of("pulse"));
  const double on_time = values.number(pulse["on_time"], dimension::time, Sign::positive);
  const double off_time =
      pulse.has("off_time") ? values.number(pulse["off_time"], dimension::time, Sign::not_negative)
                            : 0;
  const double count = pulse.has("count")
                           ? static_cast<double>(pulse["count"].whole_number(1, Index{1} << 50))
                       : pulse.has("off_time") ? infinity
                                               : 1;
  return {1, Pulse{on_time, off_time, count}, entry.origin()};
}

Spot read_spot(ValueReader& values, const Entry& entry) {
  const std::vector<Entry> two = entry.items(2, "two coordinates, as in [x, y]");
  return {values.number(two[0], dimension::length), values.number(two[1], dimension::length)};
}

std::vector<Beam::Leg> read_path(ValueReader& values, const Entry& path, Spot start) {
  std::vector<Beam::Leg> legs;
  for (const Entry& entry : path.items()) {
    entry.allow(keys_of("leg"));
    if (entry.has("file")) entry.refuse("a `file` stands in place of the whole list");
    entry.one_of({"wait", "speed"});
    const std::optional<Entry> action = entry.one_of({"to", "wait"});
    if (!action) entry.refuse("give `to` and `speed`, or `wait`");
    Beam::Leg leg{legs.empty() ? 0 : legs.back().end_time, 0, start, start, {}};
    if (action->key() == "wait") {
      leg.end_time = leg.start_time + values.number(*action, dimension::time, Sign::not_negative);
    } else {
      leg.to = read_spot(values, *action);
      leg.end_time =
          leg.start_time + std::hypot(leg.to[0] - start[0], leg.to[1] - start[1]) /
                               values.number(entry["speed"], dimension::speed, Sign::positive);
    }
    if (const auto power = entry.find("power"))
      leg.power = values.number(*power, dimension::power, Sign::not_negative);
    legs.push_back(leg);
    start = leg.to;
  }
  return legs;
}

void read_beam(ValueReader& values, const Entry& entry, Source& source) {
  entry.allow(keys_of("beam"));
  Beam& beam = source.beam.emplace();
  beam.radius = values.number(entry["radius"], dimension::length, Sign::positive);
  beam.depth = values.number(entry["depth"], dimension::length, Sign::not_negative);
  beam.absorptivity = values.number(entry["absorptivity"], dimension::number, Sign::not_negative);
  if (beam.absorptivity > 1) entry["absorptivity"].refuse("an absorptivity is at most 1");
  const std::optional<Entry> path = entry.find("path");
  const bool has_file = path && path->has("file");
  const Spot start = has_file && !entry.has("start") ? Spot{} : read_spot(values, entry["start"]);
  if (has_file) {
    beam.path = read_scan_path(values.file(path->allow({"file"})["file"]), start, path->origin());
  } else {
    beam.path = path ? read_path(values, *path, start)
                     : std::vector<Beam::Leg>{{0, infinity, start, start, {}}};
  }
  if (entry.has("power") ||
      std::ranges::any_of(beam.path, [](const Beam::Leg& leg) { return !leg.power; })) {
    source.strength =
        values.value(entry["power"], dimension::power, Over::time, Sign::not_negative);
  }
}

/// One source for each block. Each row of the trace holds for one interval, and the last one stays.
void read_floorplan_sources(CaseReader& reader, const Entry& entry, Source source) {
  entry.allow(keys_of("floorplan"));
  ValueReader& values = reader.values;
  const double interval = values.number(entry["interval"], dimension::time, Sign::positive);
  source.is_total = true;
  for (const FloorplanBlock& block :
       read_floorplan(values.file(entry["file"]), values.file(entry["trace"]), entry.origin())) {
    Table watts;
    for (int row = 0; row < std::ssize(block.watts); ++row) {
      watts.rows.insert(watts.rows.end(), {{row * interval, block.watts[row]},
                                           {(row + 1) * interval, block.watts[row]}});
    }
    source.name = checked_name(block.name, entry.origin());
    source.block = block.bounds;
    source.mean_strength = std::reduce(block.watts.begin(), block.watts.end()) /
                           static_cast<double>(block.watts.size());
    source.strength = {1, watts, entry.origin()};
    reader.spec.sources.push_back(source);
  }
}

void read_exchange(CaseReader& reader, const Entry& entry, Source& source) {
  entry.allow(keys_of("exchange"));
  const Entry coefficient = entry["coefficient"];
  source.exchange =
      reader.values.value(coefficient, reader.pick(dimension::exchange, dimension::rate),
                          Over::both, Sign::not_negative);
  if (std::holds_alternative<Expression>(source.exchange.form) &&
      source.exchange.varies_in_time()) {
    coefficient.refuse(
        "the stable step needs the largest coefficient, so give one that varies in time as a "
        "table");
  }
  source.ambient = reader.values.value(entry["ambient"], dimension::temperature);
}

void read_source(CaseReader& reader, const Entry& entry) {
  entry.allow(keys_of("source"));
  const std::optional<Entry> kind =
      entry.one_of({"power", "power_density", "exchange", "beam", "floorplan"});
  if (!kind)
    entry.refuse("give one of `power`, `power_density`, `exchange`, `beam` and `floorplan`");
  reader.need_real_materials(*kind);
  entry.one_of({"exchange", "scale"});
  ValueReader& values = reader.values;
  Source source{entry.origin()};
  if (const auto name = entry.find("name"))
    source.name = checked_name(name->text(), name->origin());
  source.region = entry.has("region") ? reader.region(entry["region"]) : Region{entry.origin()};
  if (const auto scale = entry.find("scale")) source.scale = read_scale(values, *scale);

  if (kind->key() == "floorplan") return read_floorplan_sources(reader, *kind, source);
  if (kind->key() == "beam") {
    read_beam(values, *kind, source);
  } else if (kind->key() == "exchange") {
    read_exchange(reader, *kind, source);
  } else if (kind->key() == "power") {
    source.is_total = true;
    source.strength =
        values.value(*kind, reader.pick(dimension::power, dimension::number), Over::time);
  } else if (kind->has("image")) {
    source.image = reader.image(values.image_request(kind->allow({"image"})["image"]));
    source.strength = {1};
  } else {
    source.strength = values.value(*kind, reader.pick(dimension::power_density, dimension::number));
  }
  reader.spec.sources.push_back(std::move(source));
}

}  // namespace

void read_sources(CaseReader& reader) {
  for (const Entry& entry : reader.list("sources")) read_source(reader, entry);
}

}  // namespace fdsolve

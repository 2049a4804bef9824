// `output` and `checkpoint`.

#include "io/case/sections.hpp"

namespace fdsolve {
namespace {

using Sign = ValueReader::Sign;

/// For a raw stencil, time counts steps whatever the case's unit.
double read_time(CaseReader& reader, const Entry& entry, Sign sign) {
  if (reader.spec.stencil)
    return static_cast<double>(entry.whole_number(sign == Sign::positive ? 1 : 0, most_steps));
  return reader.values.number(entry, dimension::time, sign);
}

Schedule read_schedule(CaseReader& reader, const Entry& section, const std::string& prefix) {
  Schedule schedule;
  if (const auto every = section.find(prefix + "every"))
    schedule.every = read_time(reader, *every, Sign::positive);
  if (const auto every = section.find(prefix + "every_steps"))
    schedule.every_steps = every->whole_number(1, most_steps);
  if (const auto times = section.find(prefix + "times")) {
    for (const Entry& time : times->items())
      schedule.times.push_back(read_time(reader, time, Sign::not_negative));
    std::ranges::sort(schedule.times);
  }
  return schedule;
}

void read_fields(CaseReader& reader, const Entry& fields) {
  OutputSettings& output = reader.spec.output;
  const std::vector<Entry> items = fields.items();
  if (items.size() == 1 && items[0].is_word("none")) {
    output.writes_fields = false;
    return;
  }
  Entry::Words words(output_field_names.begin(), output_field_names.end());
  words.push_back(reader.spec.field_name);
  for (const Entry& item : items) {
    const std::size_t index = item.choice("field", words);
    if (index == output_field_names.size()) continue;
    const auto field = static_cast<OutputField>(index);
    const bool melts = std::ranges::any_of(
        reader.spec.materials, [](const Material& one) { return one.melting.has_value(); });
    if ((field == OutputField::liquid_fraction || field == OutputField::cooling_rate) && !melts) {
      item.refuse("no material has a `latent_heat` and `melting`");
    }
    if ((field == OutputField::flux || field == OutputField::dose) && !reader.spec.is_physical)
      item.refuse("this needs materials");
    if (field == OutputField::dose)
      reader.values.need_absolute_temperatures(item.origin(), "`dose`");
    output.fields.insert(field);
  }
}

std::string name_of_file(const Entry& entry) {
  if (entry.key().find_first_of("/\\") != std::string::npos)
    entry.refuse("the name is part of a file's, and cannot hold a slash");
  return checked_name(entry.key(), entry.origin());
}

HistogramRequest read_histogram(CaseReader& reader, const Entry& entry) {
  using Of = HistogramRequest::Of;
  entry.allow(keys_of("histogram"));
  HistogramRequest request{entry.origin(), name_of_file(entry)};
  if (const auto of = entry.find("of"))
    request.of =
        static_cast<Of>(of->choice("quantity", {reader.spec.field_name, "gradient", "distance"}));
  if (request.of == Of::distance) {
    request.centre = reader.values.point(entry["center"]);
    if (const auto above = entry.find("above"))
      request.above = reader.values.number(*above, dimension::temperature);
  } else if (entry.has("center") || entry.has("above")) {
    entry.refuse("`center` and `above` are for `of: distance`");
  }
  request.bins = static_cast<int>(entry["bins"].whole_number(1, 1 << 20));
  if (const auto range = entry.find("range")) {
    const std::vector<Entry> ends = range->items(2, "two values, as in [lowest, highest]");
    const Dimension& kind = request.of == Of::gradient   ? dimension::gradient
                            : request.of == Of::distance ? dimension::length
                                                         : dimension::temperature;
    request.range = {reader.values.number(ends[0], kind), reader.values.number(ends[1], kind)};
    if ((*request.range)[0] >= (*request.range)[1])
      range->refuse("the first value must be below the second");
  }
  request.region = entry.has("region") ? reader.region(entry["region"]) : Region{entry.origin()};
  return request;
}

}  // namespace

void read_output(CaseReader& reader) {
  Entry::Words taken(output_field_names.begin(), output_field_names.end());
  taken.emplace_back("vtkGhostType");
  if (std::ranges::count(taken, reader.spec.field_name) > 0)
    reader.root["field"].refuse("that is the name of another array in the results");
  // VTK writes an array's name into its XML as it is.
  if (reader.spec.field_name.find_first_of("<>&\"") != std::string::npos)
    reader.root["field"].refuse("the name cannot hold <, >, & or a quote");

  const std::optional<Entry> section = reader.root.find("output");
  if (!section) return;
  section->allow(keys_of("output"));
  OutputSettings& output = reader.spec.output;
  if (const auto directory = section->find("directory"))
    output.directory = reader.values.folder() / directory->text();
  output.schedule = read_schedule(reader, *section, "");
  if (section->has("sample_every") || section->has("sample_every_steps"))
    output.sampling = read_schedule(reader, *section, "sample_");
  if (const auto fields = section->find("fields")) read_fields(reader, *fields);
  if (const auto probes = section->find("probes")) {
    for (const Entry& probe : probes->members()) {
      output.probes.push_back(
          {probe.origin(), checked_name(probe.key(), probe.origin()), reader.values.point(probe)});
    }
  }
  if (const auto histograms = section->find("histograms")) {
    for (const Entry& histogram : histograms->members())
      output.histograms.push_back(read_histogram(reader, histogram));
  }
  if (const auto correlations = section->find("correlations")) {
    for (const Entry& entry : correlations->members()) {
      entry.allow(keys_of("correlation"));
      const std::string of = entry.has("of") ? entry["of"].text() : reader.spec.field_name;
      output.correlations.push_back(
          {entry.origin(), name_of_file(entry), of, entry.has("with") ? entry["with"].text() : of});
    }
  }
  if (const auto spots = section->find("hot_spots")) {
    output.hot_spots = {
        spots->origin(),
        reader.values.number(spots->allow(keys_of("hot_spots"))["above"], dimension::temperature)};
    if (const auto travel = spots->find("max_travel"))
      output.hot_spots->max_travel =
          reader.values.number(*travel, dimension::length, Sign::not_negative);
  }
}

void read_checkpoint(CaseReader& reader) {
  const std::optional<Entry> section = reader.root.find("checkpoint");
  if (!section) return;
  CheckpointSettings& checkpoint = reader.spec.checkpoint;
  if (section->is_word("none")) {
    checkpoint.is_enabled = false;
    return;
  }
  section->allow(keys_of("checkpoint"));
  checkpoint.schedule = read_schedule(reader, *section, "");
  if (const auto wall = section->find("wall"))
    checkpoint.wall_seconds = parse_wall_time(wall->text(), wall->origin());
  if (const auto keep = section->find("keep"))
    checkpoint.keep = static_cast<int>(keep->whole_number(1, 1'000'000));
}

}  // namespace fdsolve

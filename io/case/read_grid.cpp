#include <fmt/ranges.h>

#include <cmath>

#include "io/case/sections.hpp"

namespace fdsolve {
namespace {

using Sign = ValueReader::Sign;

constexpr double most_cells = 1e14;

const Entry::Words axis_names{"x", "y", "z"};

Point read_lengths(CaseReader& reader, const Entry& entry) {
  Point lengths{};
  for (int axis = 0; axis < 3; ++axis)
    lengths[axis] = reader.values.number(entry.per_axis()[axis], dimension::length, Sign::positive);
  return lengths;
}

void check_count(double cells, const Entry& entry) {
  if (cells > Axis::most_cells)
    entry.refuse("an axis can have at most {} cells, and this has {:.3g}", Axis::most_cells, cells);
}

/// Before any axis is laid out, which for a slip of many zeros would take long.
void check_total(const Point& counts, const Entry& entry) {
  const double total = counts[0] * counts[1] * counts[2];
  if (total > most_cells)
    entry.refuse("{:.3g} cells would need over {:.3g} GB of memory. A grid can have at most {:g}",
                 total, 8 * total / 1e9, most_cells);
}

void check_total(const Cell& cells, const Entry& entry) {
  check_total(Point{1.0 * cells[0], 1.0 * cells[1], 1.0 * cells[2]}, entry);
}

Axis read_stretched_axis(CaseReader& reader, const Entry& entry, double origin) {
  entry.allow(keys_of("axis"));
  const std::vector<Entry> marks = entry["edges"].items();
  if (marks.size() < 2) entry["edges"].refuse("give at least two edges");
  const auto per_interval = [&](const Entry& list) {
    if (list.items().size() + 1 != marks.size())
      list.refuse("give one for each of the {} intervals between the edges", marks.size() - 1);
    return list.items();
  };
  const std::vector<Entry> counts = per_interval(entry["cells"]);
  const std::vector<Entry> growths =
      entry.has("growth") ? per_interval(entry["growth"]) : std::vector<Entry>{};
  std::vector<double> edges{origin + reader.values.number(marks[0], dimension::length)};
  for (std::size_t interval = 0; interval < counts.size(); ++interval) {
    const double start = edges.back();
    const double end = origin + reader.values.number(marks[interval + 1], dimension::length);
    if (end <= start) marks[interval + 1].refuse("each edge must be above the one before");
    const auto cells = static_cast<double>(counts[interval].whole_number(1, Axis::most_cells));
    check_count(cells + static_cast<double>(edges.size()), counts[interval]);
    const double rate =
        growths.empty()
            ? 0
            : std::log(reader.values.number(growths[interval], dimension::number, Sign::positive));
    if (std::fabs(rate) * (cells - 1) > std::log(1e9))
      growths[interval].refuse("the widths would differ by more than a factor of 1e9");
    for (int cell = 1; cell < cells; ++cell) {
      edges.push_back(
          std::lerp(start, end,
                    rate == 0 ? cell / cells : std::expm1(rate * cell) / std::expm1(rate * cells)));
    }
    edges.push_back(end);
  }
  return Axis(std::move(edges));
}

Axis fitted_axis(CaseReader& reader, const Entry& section, int axis, double origin) {
  std::vector<double> faces;
  std::vector<Refinement> refinements;
  for (std::size_t index = 0; index < reader.spec.geometry.size(); ++index) {
    const GeometryEntry& entry = reader.spec.geometry[index];
    if (entry.image)
      entry.origin.refuse(
          "an image has its own cells, so the grid cannot be fitted with `max_spacing`");
    std::set<double> shifts;
    for (const Point& shift : entry.shifts) shifts.insert(shift[axis]);
    for (const double shift : shifts) {
      const double from = entry.shape ? bounds_of(*entry.shape).min[axis] + shift : -infinity;
      const double to = entry.shape ? bounds_of(*entry.shape).max[axis] + shift : infinity;
      if (entry.shape && std::holds_alternative<Bounds>(*entry.shape))
        faces.insert(faces.end(), {from, to});
      if (reader.refinements.contains(index))
        refinements.push_back({from, to, reader.refinements.at(index)[axis]});
    }
  }
  Axis line = fit_axis(origin, origin + read_lengths(reader, section["size"])[axis],
                       read_lengths(reader, section["max_spacing"])[axis], faces, refinements);
  if (line.cells() == 0) section.refuse("a fitted axis can have at most a million cells");
  return line;
}

int cells_that_fit(const Entry& section, double size, double spacing, double metres) {
  const double count = size / spacing;
  check_count(count, section["spacing"]);
  if (count >= 0.5 && std::fabs(count - std::round(count)) <= 1e-6)
    return static_cast<int>(std::lround(count));
  const double fewer = std::max(std::floor(count), 1.0);
  const double more = std::max(std::ceil(count), 2.0);
  section["size"].refuse(
      "{:g} is no multiple of the spacing {:g}. The nearest that fit are sizes of {:.9g} and "
      "{:.9g}, or spacings of {:.9g} and {:.9g}",
      size / metres, spacing / metres, fewer * spacing / metres, more * spacing / metres,
      size / fewer / metres, size / more / metres);
}

Axis even_axis(CaseReader& reader, const Entry& section, int axis, double origin) {
  const auto length = [&](const char* key) {
    return section.has(key) ? std::optional(read_lengths(reader, section[key])[axis])
                            : std::nullopt;
  };
  const std::optional<double> size = length("size");
  const std::optional<double> spacing = length("spacing");
  if (size && spacing) {
    const int cells = cells_that_fit(section, *size, *spacing, reader.values.metres());
    return {origin, cells, *size / cells};
  }
  if (!reader.known_cells || (!size && !spacing && reader.spec.is_physical)) {
    section.refuse(
        "give two of `size`, `cells` and `spacing`; `size` and `max_spacing`; or `x`, `y` and `z`");
  }
  const int cells = (*reader.known_cells)[axis];
  return {origin, cells, size ? *size / cells : spacing.value_or(reader.values.metres())};
}

}  // namespace

void read_stated_cells(CaseReader& reader) {
  const Entry section = reader.root["grid"];
  section.allow(keys_of("grid"));
  reader.spec.grid_origin = section.origin();
  if (const auto cells = section.find("cells")) {
    Cell& stated = reader.known_cells.emplace();
    for (int axis = 0; axis < 3; ++axis)
      stated[axis] = static_cast<int>(cells->per_axis()[axis].whole_number(1, Axis::most_cells));
    check_total(stated, *cells);
  }
  if (const auto periodic = section.find("periodic")) {
    for (const Entry& axis : periodic->items())
      reader.spec.grid.periodic.at(axis.choice("axis", axis_names)) = true;
  }
}

void read_grid(CaseReader& reader) {
  const Entry section = reader.root["grid"];
  const bool is_stretched =
      std::ranges::any_of(axis_names, [&](const std::string& name) { return section.has(name); });
  for (const std::string& name : axis_names) {
    for (const char* key : {"size", "cells", "spacing", "max_spacing"}) section.one_of({name, key});
  }
  for (const char* key : {"cells", "spacing"}) section.one_of({"max_spacing", key});
  if (!reader.refinements.empty() && !section.has("max_spacing")) {
    reader.spec.geometry[reader.refinements.begin()->first].origin.refuse(
        "an entry's own `spacing` needs a grid with `max_spacing`");
  }

  if (section.has("size") && section.has("spacing")) {
    Point counts = read_lengths(reader, section["size"]);
    for (int axis = 0; axis < 3; ++axis)
      counts[axis] /= read_lengths(reader, section["spacing"])[axis];
    check_total(counts, section);
  }
  Grid& grid = reader.spec.grid;
  const Point origin = section.has("origin") ? reader.values.point(section["origin"]) : Point{};
  for (int axis = 0; axis < 3; ++axis) {
    grid.axes[axis] =
        is_stretched ? read_stretched_axis(reader, section[axis_names[axis]], origin[axis])
        : section.has("max_spacing") ? fitted_axis(reader, section, axis, origin[axis])
                                     : even_axis(reader, section, axis, origin[axis]);
    const Axis& line = grid.axes[axis];
    const double finest = std::ranges::min(line.widths());
    if (finest < 1e-15 || line.length() > 1e15 ||
        finest < 1e-12 * std::fabs(line.edges().front())) {
      section.refuse("cells of {:g} m are out of range on this axis", finest);
    }
  }
  check_total(grid.cells(), section);
  if (reader.known_cells && grid.cells() != *reader.known_cells) {
    section.refuse("this makes {} cells, but {} {}", fmt::join(grid.cells(), " x "),
                   section.has("cells") ? "`cells` says" : "the image has",
                   fmt::join(*reader.known_cells, " x "));
  }
  if (reader.spec.stencil && !grid.is_uniform()) section.refuse("a `stencil` needs a uniform grid");
}

}  // namespace fdsolve

// `geometry`, shapes, regions and images.

#include <fmt/ranges.h>

#include "io/case/sections.hpp"
#include "io/input/data_files.hpp"
#include "io/input/text.hpp"

namespace fdsolve {
namespace {

using Sign = ValueReader::Sign;

constexpr Index most_copies = 1'000'000;
constexpr std::size_t most_voids = 200;

Shape read_shape(ValueReader& values, const Entry& entry) {
  const auto radius = [&] {
    return values.number(entry["radius"], dimension::length, Sign::positive);
  };
  if (entry.key() == "box") {
    entry.allow(keys_of("box"));
    const Bounds box{values.point(entry["min"]), values.point(entry["max"])};
    for (int axis = 0; axis < 3; ++axis) {
      if (box.max[axis] < box.min[axis]) entry.refuse("`max` is below `min` along {}", "xyz"[axis]);
    }
    return box;
  }
  if (entry.key() == "sphere") {
    entry.allow(keys_of("sphere"));
    return Sphere{values.point(entry["center"]), radius()};
  }
  if (entry.key() == "cylinder") {
    entry.allow(keys_of("cylinder"));
    const Cylinder cylinder{values.point(entry["from"]), values.point(entry["to"]), radius()};
    if (cylinder.from == cylinder.to) entry.refuse("`from` and `to` are the same point");
    return cylinder;
  }
  const std::optional<Entry> unit = entry.allow(keys_of("stl")).find("unit");
  const double metres =
      unit ? unit_factor(plain_spelling(unit->text()), dimension::length, unit->origin())
           : values.metres();
  return std::make_shared<const Mesh>(read_stl(values.file(entry["file"]), metres, entry.origin()));
}

Filling named_void(CaseReader& reader, const Entry& name) {
  std::vector<std::string>& voids = reader.spec.voids;
  const auto index = std::ranges::find(voids, name.text()) - voids.begin();
  if (index == std::ssize(voids)) {
    if (std::ranges::count(face_names, name.text()) > 0)
      name.refuse("'{}' already stands for faces of the grid", name.text());
    if (voids.size() == most_voids) name.refuse("a case can have at most {} voids", most_voids);
    voids.push_back(checked_name(name.text(), name.origin()));
  }
  return {true, static_cast<int>(index)};
}

LabelledImage::Label read_label(CaseReader& reader, const Entry& entry) {
  const std::string key = replaced(replaced(plain_spelling(entry.key()), " ", ""), "\u2013", "-");
  std::string_view rest = key;
  const std::optional<double> lowest = take_number(rest);
  const std::optional<double> highest = rest.starts_with('-') ? parse_number(rest.substr(1))
                                        : rest.empty()        ? lowest
                                                              : std::nullopt;
  if (!lowest || !highest || *highest < *lowest)
    entry.refuse("a label is a value, or a range such as 0-89");
  if (entry.is_map()) return {*lowest, *highest, named_void(reader, entry.allow({"void"})["void"])};
  return {*lowest, *highest,
          entry.is_word("void") ? Filling{true, 0} : Filling{false, reader.material(entry)}};
}

LabelledImage read_labelled_image(CaseReader& reader, const Entry& entry) {
  const ImageRequest request = reader.values.image_request(entry, "labelled_image");
  std::vector<LabelledImage::Label> labels;
  for (const Entry& label : entry["labels"].members()) labels.push_back(read_label(reader, label));
  std::ranges::sort(labels, {}, &LabelledImage::Label::lowest);
  for (std::size_t i = 1; i < labels.size(); ++i) {
    if (labels[i].lowest <= labels[i - 1].highest)
      entry["labels"].refuse("the value {} has two labels", labels[i].lowest);
  }
  return {reader.image(request), labels};
}

std::vector<Point> read_shifts(ValueReader& values, const Entry& entry) {
  entry.allow(keys_of("repeat"));
  const Point pitch = values.point(entry["pitch"]);
  const std::vector<Entry> counts = entry["count"].items(3, "three counts, as in [8, 1, 1]");
  std::vector<Point> shifts{Point{}};
  for (int axis = 0; axis < 3; ++axis) {
    const Index count = counts[axis].whole_number(1, most_copies);
    const Index before = std::ssize(shifts);
    if (count * before > most_copies)
      entry.refuse("a shape can have at most {} copies", most_copies);
    if (count > 1 && pitch[axis] == 0)
      entry["pitch"].refuse("the copies along {} would all be in one place", "xyz"[axis]);
    for (Index copy = before; copy < count * before; ++copy) {
      Point shift = shifts[copy % before];
      const Index along = copy / before;
      shift[axis] = static_cast<double>(along) * pitch[axis];
      shifts.push_back(shift);
    }
  }
  return shifts;
}

GeometryEntry read_entry(CaseReader& reader, const Entry& entry) {
  entry.allow(keys_of("geometry"));
  GeometryEntry result{entry.origin()};
  if (const auto name = entry.find("name")) {
    result.name = checked_name(name->text(), name->origin());
    if (std::ranges::count(reader.spec.geometry, result.name, &GeometryEntry::name) > 0)
      name->refuse("another entry has this name");
  }
  const std::optional<Entry> filling = entry.one_of({"material", "void", "image"});
  if (!filling) entry.refuse("give a `material`, a `void` or an `image`");
  result.shape = reader.shape_in(entry);
  if (filling->key() == "image") {
    if (result.shape) entry.refuse("an image fills the grid, and takes no shape");
    result.image = read_labelled_image(reader, *filling);
  } else {
    const bool is_void = filling->key() == "void" || filling->is_word("void");
    result.filling =
        is_void ? named_void(reader, *filling) : Filling{false, reader.material(*filling)};
  }
  if (const auto repeat = entry.find("repeat")) {
    if (!result.shape) repeat->refuse("there is no shape to repeat");
    result.shifts = read_shifts(reader.values, *repeat);
  }
  if (const auto spacing = entry.find("spacing")) {
    Point& finest = reader.refinements[reader.spec.geometry.size()];
    for (int axis = 0; axis < 3; ++axis)
      finest[axis] =
          reader.values.number(spacing->per_axis()[axis], dimension::length, Sign::positive);
  }
  return result;
}

}  // namespace

std::optional<Shape> CaseReader::shape_in(const Entry& entry) {
  const std::optional<Entry> shape = entry.one_of(shape_keys);
  return shape ? std::optional(read_shape(values, *shape)) : std::nullopt;
}

Region CaseReader::region(const Entry& entry) {
  if (!entry.is_map()) return {entry.origin(), entry.text(), {}};
  Region result{entry.origin(), "", shape_in(entry.allow(shape_keys))};
  if (!result.shape) entry.refuse("give a name or a shape");
  return result;
}

std::shared_ptr<const Image> CaseReader::image(ImageRequest request) {
  request.cells = known_cells;
  return adopt(read_image(request), request.origin);
}

std::shared_ptr<const Image> CaseReader::adopt(Image image, const Origin& origin) {
  auto loaded = std::make_shared<const Image>(std::move(image));
  if (known_cells && loaded->cells != *known_cells) {
    origin.refuse("the image has {} cells along x, y and z, and the grid has {}",
                  fmt::join(loaded->cells, " x "), fmt::join(*known_cells, " x "));
  }
  known_cells = loaded->cells;
  return loaded;
}

void read_geometry(CaseReader& reader) {
  for (const Entry& entry : reader.list("geometry"))
    reader.spec.geometry.push_back(read_entry(reader, entry));
}

}  // namespace fdsolve

#include "io/case/keys.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace fdsolve {
namespace {

using enum Key::Form;

std::vector<Key> joined(std::vector<Key> first, const std::vector<Key>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// clang-format off
std::vector<KeyGroup> make_groups() {
  const std::vector<Key> shapes{
    {"box", group, "box", "A box along the axes"},
    {"sphere", group, "sphere", "A ball"},
    {"cylinder", group, "cylinder", "A cylinder in any direction"},
    {"stl", group, "stl", "The inside of a closed triangle mesh"}};
  const std::vector<Key> image_file{
    {"file", path, "", "A TIFF stack, `.npy`, `.raw`, `.vti`, NIfTI or HDF5 file; for numbered TIFF slices a folder, or a name with `*`, `###` or `%03d`"},
    {"dataset", text, "", "The array in an HDF5 or `.vti` file"},
    {"type", text, "", "The numbers in a `.raw` file, as numpy names them: `uint8`. It also needs `grid.cells`"}};
  const std::vector<Key> table{
    {"table", rows, "", "Rows of two values: over temperature in a material, and otherwise over time"},
    {"file", path, "", "A CSV file of such rows"}};
  const Key region{"region", either, "shape", "The name of a geometry entry, a material or a floorplan's block, or a shape. Without it, the whole solid"};
  return {
  {"case", {
    {"units", group, "units", "What plain numbers mean", "{}"},
    {"field", text, "", "The unknown's name in the results", "temperature"},
    {"grid", group, "grid", "The cells"},
    {"materials", named, "material", "The case's own materials, which take precedence over the built-in ones"},
    {"geometry", list, "geometry", "What fills the grid. Later entries paint over earlier ones"},
    {"contacts", list, "contact", "Resistances between materials"},
    {"stencil", group, "stencil", "Raw weights in place of materials. It needs `solve.steps`"},
    {"initial", either, "initial", "A value, `steady`, an image or a checkpoint, or a list of values in regions. Optional in a steady solve"},
    {"boundaries", list, "boundary", "Laws at faces. Later entries win, and other faces are insulated"},
    {"sources", list, "source", "Heat inside the solid"},
    {"solve", group, "solve", "What to work out"},
    {"compute", group, "compute", "Where and how", "{}"},
    {"output", group, "output", "What to write", "{}"},
    {"checkpoint", either, "checkpoint", "When to save the state, beside the end and a stop; or `none`", "{}"}}},
  {"units", {
    {"length", text, "", "Of plain lengths, and of `x`, `y` and `z`", "m"},
    {"time", text, "", "Of plain times, and of `t`", "s"},
    {"temperature", text, "", "`K`, `degC` or `degF`: of plain temperatures and of the results"}}},
  {"grid", {
    {"size", quantities, "", "From face to face; one value or three"},
    {"cells", quantities, "", "One count or three"},
    {"spacing", quantities, "", "The cells' width; one value or three"},
    {"max_spacing", quantities, "", "With `size`, fits the grid to the faces of all boxes"},
    {"x", group, "axis", "A stretched axis"},
    {"y", group, "axis", "A stretched axis"},
    {"z", group, "axis", "A stretched axis"},
    {"origin", quantities, "", "The lowest corner", "[0, 0, 0]"},
    {"periodic", words, "x y z", "Axes whose opposite faces are joined", "[]"}}},
  {"axis", {
    {"edges", quantities, "", "The ends of some intervals"},
    {"cells", quantities, "", "A count for each interval"},
    {"growth", quantities, "", "For each interval, each width over the one before; 1 if left out"}}},
  {"material", {
    {"conductivity", value, "", "W/(m K); one, or three along the axes"},
    {"density", value, "", "kg/m³"},
    {"specific_heat", value, "", "J/(kg K)"},
    {"heat_capacity", value, "", "J/(m³ K), in place of the last two. Steady and effective solves need neither"},
    {"diffusivity", value, "", "m²/s, in place of all other keys. Temperatures then take no watts, convection or radiation"},
    {"latent_heat", quantity, "", "J/kg"},
    {"melting", quantities, "", "One temperature, or `[solidus, liquidus]`"}}},
  {"geometry", joined({
    {"name", text, "", "Makes the entry a region"},
    {"material", text, "", "What fills the shape, or without a shape the grid"},
    {"void", text, "", "A name for cells that are not solved. Those that nothing covers are called `void`"},
    {"image", group, "labelled_image", "Fills the grid from an image"},
    {"repeat", group, "repeat", "Copies of the shape"},
    {"spacing", quantities, "", "Refines a fitted grid across the shape"}}, shapes)},
  {"shape", shapes},
  {"box", {{"min", quantities, "", "The lowest corner"}, {"max", quantities, "", "The highest corner"}}},
  {"sphere", {{"center", quantities, "", "A point"}, {"radius", quantity, "", "A length"}}},
  {"cylinder", {{"from", quantities, "", "The centre of one end"}, {"to", quantities, "", "The centre of the other"}, {"radius", quantity, "", "A length"}}},
  {"stl", {{"file", path, "", "A binary or text STL file"}, {"unit", text, "", "Of its coordinates; `units.length` if left out"}}},
  {"repeat", {{"count", quantities, "", "Copies along each axis"}, {"pitch", quantities, "", "The distance between them"}}},
  {"image", image_file},
  {"labelled_image", joined(image_file, {
    {"labels", labels, "", "Maps every value, or ranges such as `0-89`, to a material, `void` or `{void: NAME}`"}})},
  {"contact", {{"between", texts, "", "Two materials"}, {"resistance", quantity, "", "m² K/W"}}},
  {"stencil", {
    {"x_minus", quantity, "", "A neighbour's weight"}, {"x_plus", quantity, "", "A neighbour's weight"},
    {"y_minus", quantity, "", "A neighbour's weight"}, {"y_plus", quantity, "", "A neighbour's weight"},
    {"z_minus", quantity, "", "A neighbour's weight"}, {"z_plus", quantity, "", "A neighbour's weight"},
    {"center", quantity, "", "The cell's own weight"}}},
  {"initial", joined({{"value", either, "image", "In a list: a value, or an image. Later entries win"}, region}, image_file)},
  {"table", table},
  {"boundary", {
    {"name", text, "", "Labels its results"},
    {"faces", texts, "", "One or several of `x_min` to `z_max`, a void's name and `all`"},
    {"within", group, "shape", "Keeps the faces whose centres the shape holds"},
    {"fixed", value, "", "The value at the face. It stands alone; the other laws add up"},
    {"flux", value, "", "W/m², inward"},
    {"power", value, "", "W over all its faces"},
    {"convection", group, "convection", "To a fluid"},
    {"radiation", group, "radiation", "Grey, to the surroundings"}}},
  {"convection", {
    {"h", value, "", "W/(m² K)"},
    {"resistance", quantity, "", "K/W over all the faces, in place of `h`"},
    {"ambient", value, "", "The fluid's temperature"}}},
  {"radiation", {{"emissivity", value, "", "From 0 to 1"}, {"ambient", value, "", "The surroundings' temperature"}}},
  {"source", {
    {"name", text, "", "For messages"},
    region,
    {"power", value, "", "W, spread evenly"},
    {"power_density", either, "density", "W/m³"},
    {"scale", either, "scale", "Multiplies the power over time"},
    {"exchange", group, "exchange", "Perfusion, or first-order decay"},
    {"beam", group, "beam", "A Gaussian beam that shines along -z"},
    {"floorplan", group, "floorplan", "A chip's blocks and their power. Each block becomes a region"}}},
  {"density", joined(table, {{"image", image, "image", "An image of W/m³"}})},
  {"scale", joined(table, {{"pulse", group, "pulse", "1 while it is on, from time 0"}})},
  {"pulse", {
    {"on_time", quantity, "", "A time"},
    {"off_time", quantity, "", "The time between two pulses"},
    {"count", quantity, "", "If left out, 1; or endless with an `off_time`"}}},
  {"exchange", {{"coefficient", value, "", "W/(m³ K)"}, {"ambient", value, "", "The value that it draws towards"}}},
  {"beam", {
    {"power", value, "", "W"},
    {"absorptivity", quantity, "", "From 0 to 1", "1"},
    {"radius", quantity, "", "Where the intensity has fallen to 1/e²"},
    {"depth", quantity, "", "The same below the surface; 0 heats the topmost solid cells", "0"},
    {"start", quantities, "", "`[x, y]`"},
    {"path", list, "leg", "Moves and waits. Without it the beam rests"}}},
  {"leg", {
    {"to", quantities, "", "`[x, y]`"},
    {"speed", quantity, "", "m/s"},
    {"wait", quantity, "", "A time, in place of a move"},
    {"power", quantity, "", "W, in place of the beam's"},
    {"file", path, "", "In place of the whole list: a scan path as AdditiveFOAM reads it, in metres"}}},
  {"floorplan", {
    {"file", path, "", "HotSpot's `.flp`"},
    {"trace", path, "", "HotSpot's `.ptrace`. A steady solve takes its mean"},
    {"interval", quantity, "", "The time of one row"}}},
  {"solve", {
    {"type", word, "transient steady effective", "`effective` gives a sample's conductivity and tortuosity", "transient"},
    {"end", quantity, "", "The last time"},
    {"steps", quantity, "", "In place of `end`. 0 only analyses the initial field; without `step` they are explicit"},
    {"step", quantity, "", "Fixes the step"},
    {"method", word, "auto explicit super implicit", "How to step through time", "{transient: auto}"},
    {"tolerance", quantity, "", "Of the time error, against the field's range; or of the residual", "{transient: 1e-3, steady: 1e-8, effective: 1e-8}"},
    {"axes", words, "x y z", "Those to solve along. The last one's field is written", "{effective: [x, y, z]}"}}},
  {"compute", {
    {"device", word, "auto cpu cuda", "`auto` takes a GPU if there is one", "auto"},
    {"precision", word, "double single", "Of the field", "double"},
    {"kernel", word, "auto tiled texture fused", "Of explicit steps. Naming one makes `method: auto` explicit", "auto"}}},
  {"output", {
    {"directory", path, "", "As `--output`"},
    {"every", quantity, "", "The time between outputs. The first and last state always are outputs"},
    {"every_steps", quantity, "", "The steps between outputs"},
    {"times", quantities, "", "Of outputs"},
    {"fields", texts, "", "Beside the unknown: `gradient`, `flux`, `material`, `liquid_fraction`, `peak`, `dose` (CEM43), `cooling_rate`; or `none` for no VTK files", "[]"},
    {"sample_every", quantity, "", "The time between rows of `history.csv`. If left out there are about 100; past 2^22 cells, at least 384 explicit steps apart"},
    {"sample_every_steps", quantity, "", "The same in steps"},
    {"probes", points, "", "`NAME: [x, y, z]`, interpolated"},
    {"histograms", named, "histogram", "Written at each output"},
    {"correlations", named, "correlation", "Written at each output; for uniform grids"},
    {"hot_spots", group, "hot_spots", "Tracks local maxima from output to output"}}},
  {"histogram", {
    {"of", text, "", "The unknown (if left out), `gradient` or `distance`"},
    {"bins", quantity, "", "At most 2^20", "10"},
    {"range", quantities, "", "`[lowest, highest]`; the data's if left out"},
    region,
    {"center", quantities, "", "The point that `distance` is from"},
    {"above", quantity, "", "With `distance`, counts only cells above this value"}}},
  {"correlation", {
    {"of", text, "", "The unknown (if left out), or a phase: a material, a void or a geometry entry"},
    {"with", text, "", "A second of those, for a cross-correlation"}}},
  {"hot_spots", {
    {"above", quantity, "", "The least value of a spot"},
    {"max_travel", quantity, "", "The furthest that one moves between two outputs; any distance if left out"}}},
  {"checkpoint", {
    {"every", quantity, "", "A time"},
    {"every_steps", quantity, "", "A number of steps"},
    {"wall", quantity, "", "A time on the clock", "10 min"},
    {"keep", quantity, "", "How many of the newest stay", "2"}}}};
}
// clang-format on

}  // namespace

const std::vector<KeyGroup>& key_groups() {
  static const std::vector<KeyGroup> groups = make_groups();
  return groups;
}

const KeyGroup& key_group(std::string_view name) {
  const auto is_named = [&](const KeyGroup& one) { return one.name == name; };
  return key_groups().at(std::ranges::find_if(key_groups(), is_named) - key_groups().begin());
}

std::vector<std::string> keys_of(std::string_view group) {
  std::vector<std::string> names;
  for (const Key& key : key_group(group).keys) names.emplace_back(key.name);
  return names;
}

std::vector<std::string> words_of(const Key& key) {
  std::istringstream line(key.detail);
  return {std::istream_iterator<std::string>(line), {}};
}

}  // namespace fdsolve

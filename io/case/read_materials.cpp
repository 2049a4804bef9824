// `materials`, `stencil` and `contacts`.

#include "io/case/sections.hpp"

namespace fdsolve {
namespace {

using Sign = ValueReader::Sign;

constexpr std::size_t most_materials = 255;

void read_melting(CaseReader& reader, const Entry& entry, Material& material) {
  if (!entry.has("latent_heat") && !entry.has("melting")) return;
  if (!entry.has("density"))
    entry.refuse("latent heat is per mass, so it needs `density` and `specific_heat`");
  const Entry melting = entry["melting"];
  const std::vector<Entry> ends = melting.is_list()
                                      ? melting.items(2, "one temperature, or [solidus, liquidus]")
                                      : melting.items();
  if (ends.empty()) melting.refuse("the value is missing");
  material.melting = {
      reader.values.number(entry["latent_heat"], dimension::latent_heat, Sign::not_negative),
      reader.values.number(ends.front(), dimension::temperature),
      reader.values.number(ends.back(), dimension::temperature)};
  if (material.melting->liquidus < material.melting->solidus)
    melting.refuse("the liquidus is below the solidus");
}

Material read_material(CaseReader& reader, const Entry& entry) {
  entry.allow(keys_of("material"));
  ValueReader& values = reader.values;
  Material material{checked_name(entry.key(), entry.origin())};
  if (material.name == "void") entry.refuse("'void' is the name for cells without a material");
  const bool is_diffusive = entry.has("diffusivity");
  if (is_diffusive && entry.members().size() > 1)
    entry.refuse("`diffusivity` stands alone, in place of all other properties");
  if (!reader.spec.materials.empty() && is_diffusive != reader.spec.has_diffusivities &&
      values.is_temperature()) {
    entry.refuse(
        "materials with a `diffusivity` cannot be mixed with those that have a `conductivity`");
  }
  reader.spec.has_diffusivities = reader.spec.has_diffusivities || is_diffusive;
  for (int axis = 0; axis < 3; ++axis) {
    material.conductivity[axis] = values.property(
        entry[is_diffusive ? "diffusivity" : "conductivity"].per_axis()[axis],
        is_diffusive ? dimension::diffusivity : dimension::conductivity, Sign::not_negative);
  }
  entry.one_of({"heat_capacity", "density"});
  if (const auto capacity = entry.one_of({"heat_capacity", "specific_heat"});
      capacity && capacity->key() == "heat_capacity") {
    material.specific_heat = values.property(*capacity, dimension::heat_capacity, Sign::positive);
  } else if (capacity || entry.has("density")) {
    material.density = values.property(entry["density"], dimension::density, Sign::positive);
    material.specific_heat =
        values.property(entry["specific_heat"], dimension::specific_heat, Sign::positive);
  } else if (!is_diffusive && reader.spec.solve.steps != 0) {
    entry.refuse("give `density` and `specific_heat`, or `heat_capacity`");
  }
  read_melting(reader, entry, material);
  return material;
}

int add_material(CaseReader& reader, const Entry& entry) {
  if (reader.spec.materials.size() == most_materials)
    entry.refuse("a case can have at most {} materials", most_materials);
  reader.spec.materials.push_back(read_material(reader, entry));
  return static_cast<int>(reader.spec.materials.size()) - 1;
}

void read_stencil(CaseReader& reader, const Entry& section) {
  const Entry::Words keys = keys_of("stencil");
  section.allow(keys);
  for (const char* other : {"materials", "geometry", "contacts", "sources"})
    reader.root.one_of({"stencil", other});
  RawStencil& stencil = reader.spec.stencil.emplace();
  for (int side = 0; side < side_count; ++side)
    stencil.beside[side] = reader.values.number(section[keys[side]], dimension::number);
  stencil.centre = reader.values.number(section["center"], dimension::number);
}

}  // namespace

int CaseReader::material(const Entry& name) {
  const auto own = std::ranges::find(spec.materials, name.text(), &Material::name);
  if (own != spec.materials.end()) return static_cast<int>(own - spec.materials.begin());
  const Entry builtins = builtin_materials();
  const std::optional<Entry> builtin = builtins.find(name.text());
  if (!builtin) {
    Entry::Words names;
    for (const Material& known : spec.materials) names.push_back(known.name);
    for (const Entry& known : builtins.members()) {
      if (std::ranges::count(names, known.key()) == 0) names.push_back(known.key());
    }
    name.origin().refuse_unknown("material", name.text(), names);
  }
  if (spec.has_diffusivities || !values.is_temperature()) {
    name.refuse(
        "the built-in '{}' has a thermal conductivity, which cannot be mixed with diffusivities",
        name.text());
  }
  if (builtin->has("melting") || (*builtin)["conductivity"].is_map()) {
    values.need_absolute_temperatures(name.origin(), "the built-in material " + name.text());
    if (spec.unit.name.empty()) spec.unit = find_temperature_unit("K").value();
  }
  return add_material(*this, *builtin);
}

void CaseReader::need_real_materials(const Entry& entry) const {
  if (!spec.is_physical) entry.refuse("this needs `materials`");
  if (spec.has_diffusivities && values.is_temperature()) {
    entry.refuse(
        "this involves watts, so the materials need a `conductivity` and a capacity in place of a "
        "`diffusivity`");
  }
}

void read_materials(CaseReader& reader) {
  const Entry& root = reader.root;
  if (const auto stencil = root.find("stencil")) {
    read_stencil(reader, *stencil);
  } else if (const auto section = root.find("materials")) {
    for (const Entry& entry : section->members()) add_material(reader, entry);
  }
  if (!reader.list("geometry").empty() || reader.spec.materials.size() == 1) return;
  if (reader.spec.materials.size() > 1)
    root["materials"].refuse("there are several materials, and no `geometry` to place them");
  if (reader.spec.solve.type != SolveType::transient)
    root.refuse("give `materials`, or a `geometry` of built-in ones");
  if (!reader.spec.stencil && reader.spec.solve.steps != 0)
    root.refuse("give `materials`, a `geometry` of built-in ones, or a `stencil`");
  reader.spec.is_physical = false;
  reader.spec.materials.emplace_back();
}

void read_contacts(CaseReader& reader) {
  for (const Entry& entry : reader.list("contacts")) {
    entry.allow(keys_of("contact"));
    reader.need_real_materials(entry);
    const std::vector<Entry> names =
        entry["between"].items(2, "two materials, as in [die, copper]");
    const int first = reader.material(names[0]);
    const int second = reader.material(names[1]);
    const std::array pair{std::min(first, second), std::max(first, second)};
    if (first == second) entry["between"].refuse("a contact is between two different materials");
    if (std::ranges::count(reader.spec.contacts, pair, &Contact::materials) > 0)
      entry.refuse("these two already have a contact");
    const Dimension& kind = reader.pick(dimension::contact, dimension::number);
    reader.spec.contacts.push_back(
        {pair, reader.values.number(entry["resistance"], kind, Sign::not_negative)});
  }
}

}  // namespace fdsolve

#pragma once

#include "io/case/values.hpp"

// The readers of a case's sections, in the order in which they must run.

namespace fdsolve {

/// A case while it is being read.
class CaseReader {
 public:
  CaseReader(Entry document, const std::filesystem::path& folder)
      : root(std::move(document)), values(root, folder, spec) {}

  /// The items of a section that is a list, if it is there.
  std::vector<Entry> list(const std::string& section) const {
    return root.has(section) ? root[section].items() : std::vector<Entry>{};
  }

  /// The index of one of the case's materials. A built-in one joins them on first use.
  int material(const Entry& name);

  /// `entry` may have a key from `shape_keys`.
  std::optional<Shape> shape_in(const Entry& entry);
  Region region(const Entry& entry);

  /// All images of a case have the grid's cells.
  std::shared_ptr<const Image> image(ImageRequest request);
  std::shared_ptr<const Image> adopt(Image image, const Origin& origin);

  /// Refuses `entry`, which involves watts, if temperature is solved with diffusivities alone.
  void need_real_materials(const Entry& entry) const;

  /// `thermal` for a temperature; `species` for another field of materials with a diffusivity.
  const Dimension& pick(const Dimension& thermal, const Dimension& species) const {
    return spec.has_diffusivities ? species : thermal;
  }

  Entry root;
  Case spec;
  ValueReader values;
  std::optional<Cell> known_cells;
  /// The `spacing` of each geometry entry that has one.
  std::map<std::size_t, Point> refinements;
};

constexpr Index most_steps = 1'000'000'000'000'000;

inline const Entry::Words shape_keys = keys_of("shape");
/// The sides in their order, and then all faces.
inline const Entry::Words face_names{"x_min", "x_max", "y_min", "y_max", "z_min", "z_max", "all"};

void read_solve(CaseReader& reader);
void read_compute(CaseReader& reader);
void read_stated_cells(CaseReader& reader);
void read_materials(CaseReader& reader);
void read_geometry(CaseReader& reader);
void read_contacts(CaseReader& reader);
void read_initial(CaseReader& reader);
void read_boundaries(CaseReader& reader);
void read_sources(CaseReader& reader);
void read_grid(CaseReader& reader);
void read_output(CaseReader& reader);
void read_checkpoint(CaseReader& reader);

/// The built-in materials, as the `materials` section of a case.
Entry builtin_materials();

}  // namespace fdsolve

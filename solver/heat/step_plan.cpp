#include "solver/heat/step_plan.hpp"

namespace fdsolve {
namespace {

/// Gives cells with a boundary or source a kind of their own, for as long as kinds last.
class KindFolder {
 public:
  KindFolder(const Case& spec, PartMap& map, std::vector<CellKind>& kinds)
      : spec_(spec), map_(map), kinds_(kinds) {}

  bool fold(int owner, const Patch& patch) {
    const auto& faces = patch.faces;
    return fold(owner, false, 1, [&](int /*chunk*/, const auto& hit) {
      for (auto face = faces.begin(); face != faces.end();) {
        const Cell cell = face->cell;
        Weights by_axis{};
        for (; face != faces.end() && face->belongs_to(cell); ++face)
          ++by_axis[axis_of(face->side)];
        hit(map_.domain.layout().index(cell), by_axis);
      }
    });
  }

  bool fold(int owner, const Coverage& coverage) {
    const Box& box = coverage.box;
    std::vector<int> part_of_kind;
    for (const CellKind& kind : kinds_) part_of_kind.push_back(kind.part);
    return fold(owner, true, box.size(2), [&](int chunk, const auto& hit) {
      for (int y = box.low[1]; y < box.high[1]; ++y) {
        for (Cell cell{box.low[0], y, box.low[2] + chunk}; cell[0] < box.high[0]; ++cell[0]) {
          const Index index = map_.domain.layout().index(cell);
          const double share = coverage.share(cell, part_of_kind[map_.labels.data()[index]]);
          if (share > 0) hit(index, Weights{share});
        }
      }
    });
  }

 private:
  using Weights = std::array<double, 3>;
  using Change = std::pair<Kind, Weights>;

  /// `visit(chunk, hit)` calls `hit(index, weights)` once for each cell that gains a term.
  template <class Visit>
  bool fold(int owner, bool is_source, int chunks, const Visit& visit) {
    Kind* labels = map_.labels.data();
    std::map<Change, Kind> changes;
#pragma omp parallel for if (chunks > 16)
    for (int chunk = 0; chunk < chunks; ++chunk) {
      std::map<Change, Kind> seen;
      Change last{};
      visit(chunk, [&](Index index, const Weights& weights) {
        if (const Change change{labels[index], weights}; change != last) seen[last = change] = 0;
      });
#pragma omp critical
      changes.merge(seen);
    }

    learn_others_changes(changes);
    std::vector<CellKind> kinds = kinds_;
    for (auto& [change, result] : changes) {
      const CellKind changed = with_term(kinds_[change.first], owner, is_source, change.second);
      const auto position = std::ranges::find(kinds, changed) - kinds.begin();
      if (position == kind_limit) return false;
      if (position == std::ssize(kinds)) kinds.push_back(changed);
      result = static_cast<Kind>(position);
    }
    kinds_ = kinds;

#pragma omp parallel for if (chunks > 16)
    for (int chunk = 0; chunk < chunks; ++chunk) {
      Change last{};
      Kind result = 0;
      visit(chunk, [&](Index index, const Weights& weights) {
        if (const Change change{labels[index], weights}; change != last)
          result = changes.at(last = change);
        labels[index] = result;
      });
    }
    return true;
  }

  /// So that all ranks number the kinds alike, and run out of them together.
  static void learn_others_changes(std::map<Change, Kind>& changes) {
    std::vector<Change> own;
    for (const auto& one : changes) own.push_back(one.first);
    for (const Change& change : ranks::joined(own)) changes.try_emplace(change);
  }

  CellKind with_term(CellKind kind, int owner, bool is_source, const Weights& weights) const {
    if (is_source) {
      kind.terms[{owner, -1}] = weights[0];
      return kind;
    }
    // Axes that conduct alike share their terms, which saves kinds.
    const Material& material = spec_.materials[map_.parts[kind.part].material];
    const auto conduction = [&](int axis) {
      return std::pair(material.conductivity[axis].max(), spec_.grid.width(axis, {}));
    };
    for (int axis = 0; axis < 3; ++axis) {
      int alike = 0;
      while (conduction(alike) != conduction(axis)) ++alike;
      if (weights[axis] > 0) kind.terms[{owner, alike}] += weights[axis];
    }
    return kind;
  }

  const Case& spec_;
  PartMap& map_;
  std::vector<CellKind>& kinds_;
};

/// The sides that a patch covers, if it covers nothing but whole sides of a solid grid.
std::optional<unsigned> whole_sides(const Patch& patch, const Box& grid) {
  unsigned sides = 0;
  for (int side = 0; side < side_count; ++side) {
    if (patch.counts[side] == 0) continue;
    if (patch.counts[side] != grid.layer(side).count()) return std::nullopt;
    sides |= 1U << side;
  }
  return sides;
}

bool covers_everything(const Coverage& coverage, const PartMap& map) {
  for (int part = 0; part < std::ssize(map.parts); ++part) {
    if (map.parts[part].cells > 0 && !coverage.parts.contains(part)) return false;
  }
  return coverage.box.count() == map.domain.whole().count() &&
         coverage.outer_share == Coverage{}.outer_share;
}

bool is_constant(const VolumeSource& source) {
  return !source.varies_in_time() && source.source().exchange.is_zero();
}

/// The uniform rule rounds its weights to a common quantum, and passes the heat of a face through
/// them. That needs every axis to conduct, and none far less than another.
bool has_like_weights(const Case& spec, const Material& material) {
  Point weights{};
  for (int axis = 0; axis < 3; ++axis) {
    weights[axis] = material.conductivity[axis].max() / std::pow(spec.grid.width(axis, {}), 2);
  }
  const double least_ratio = spec.compute.precision == Precision::float32 ? 1e-2 : 1e-6;
  return std::ranges::min(weights) > least_ratio * std::ranges::max(weights);
}

/// Nothing if the composite rule does better: it can fuse more kinds of term, and its differences
/// never round past the hottest input.
std::optional<StepPlan> plan_uniform(const Case& spec, const PartMap& map,
                                     const std::vector<Patch>& patches,
                                     const std::vector<Surface>& surfaces,
                                     const std::vector<VolumeSource>& sources) {
  StepPlan plan;
  for (int index = 0; index < std::ssize(surfaces); ++index) {
    const std::optional<unsigned> sides = whole_sides(patches[index], spec.grid.box());
    const bool is_whole = sides && surfaces[index].is_even();
    if (!is_whole && spec.stencil) {
      plan.live_surfaces.push_back(index);
      continue;
    }
    if (!is_whole || surfaces[index].boundary().transfer.varies_in_time()) return std::nullopt;
    for (int side = 0; side < side_count; ++side) {
      if (has_side(*sides, side)) plan.surface_of_side[side] = index;
    }
  }
  for (int index = 0; index < std::ssize(sources); ++index) {
    const VolumeSource& source = sources[index];
    const bool is_whole =
        source.source().exchange.is_zero() && covers_everything(source.whole(), map);
    if (source.is_even() ? !is_whole : is_constant(source)) return std::nullopt;
    (source.is_even() ? plan.whole_sources : plan.live_sources).push_back(index);
  }
  return plan;
}

}  // namespace

StepPlan plan_steps(const Case& spec, PartMap& map, const std::vector<Patch>& patches,
                    const std::vector<Surface>& surfaces,
                    const std::vector<VolumeSource>& sources) {
  std::set<int> present;
  for (const Part& part : map.parts) {
    if (part.cells > 0) present.insert(part.material);
  }
  const bool is_linear = spec.grid.is_uniform() && std::ranges::all_of(present, [&](int material) {
                           return material < 0 || spec.materials[material].is_linear();
                         });
  std::optional<StepPlan> uniform;
  if (is_linear && present.size() == 1 &&
      (spec.stencil || has_like_weights(spec, spec.materials[*present.begin()]))) {
    uniform = plan_uniform(spec, map, patches, surfaces, sources);
  }
  StepPlan plan =
      uniform.value_or(StepPlan{is_linear ? StepPlan::Rule::composite : StepPlan::Rule::general});
  for (int part = 0; part < std::ssize(map.parts); ++part) plan.kinds.push_back({part, {}});
  if (uniform) return plan;

  map.spell_out();
  KindFolder folder(spec, map, plan.kinds);
  for (int index = 0; index < std::ssize(surfaces); ++index) {
    if (!is_linear || !surfaces[index].is_even() || !folder.fold(index, patches[index])) {
      plan.live_surfaces.push_back(index);
    }
  }
  for (int index = 0; index < std::ssize(sources); ++index) {
    const VolumeSource& source = sources[index];
    if (source.is_even() && folder.fold(index, source.coverage())) continue;
    (is_constant(source) ? plan.cell_sources : plan.live_sources).push_back(index);
  }
  map.fill_halos();
  return plan;
}

}  // namespace fdsolve

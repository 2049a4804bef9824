#pragma once

#include <functional>

#include "kernels/ops/stability.hpp"
#include "solver/heat/beam_source.hpp"
#include "solver/heat/body.hpp"
#include "solver/heat/step_plan.hpp"

namespace fdsolve {

/// This rank's share of a case's grid.
Domain domain_of(const Case& spec);

/// A case made discrete and placed on the ranks' devices: all but the field itself.
class Problem {
 public:
  /// `spec` must outlive it.
  Problem(const Case& spec, Device device);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  const Case& spec() const { return spec_; }
  Device device() const { return body_->device(); }
  const Domain& domain() const { return domain_; }
  const Body& body() const { return *body_; }
  const Regions& regions() const { return *regions_; }
  const std::vector<Surface>& surfaces() const { return surfaces_; }
  const std::vector<VolumeSource>& sources() const { return sources_; }
  const std::vector<BeamSource>& beams() const { return beams_; }
  const StepPlan& plan() const { return plan_; }

  /// Whether any material with cells has the property.
  template <class Property>
  bool has_material(const Property& property) const {
    return std::ranges::any_of(body().parts(), [&](const Part& part) {
      return part.material >= 0 && part.cells > 0 &&
             std::invoke(property, spec_.materials[part.material]);
    });
  }

  /// By the device's material numbers.
  std::vector<int> materials_of_kinds() const;

  /// W/(m^3 K) between cells of two such materials, if grid and conductivities are even.
  double even_conductance(int axis, int first, int second) const;

  /// For messages: a global cell's place, and the name of its entry or else of its material.
  std::string describe(const Cell& cell) const;
  std::string name_of_part(const Cell& cell) const;

  /// Valid until the next call.
  SurfacesView surfaces_at(double time) const;

  /// A region's cells on the device. Refuses a region without any.
  CoveredCells cover(const Region& region, Holding holding, const FieldView& any_field) const;

  /// Over all cells, temperatures and times.
  Stiffness stiffness() const;

 private:
  SurfacesView show(const std::vector<PatchView>& patches) const;

  const Case& spec_;
  Domain domain_;
  std::unique_ptr<Regions> regions_;
  std::vector<Surface> surfaces_;
  std::vector<VolumeSource> sources_;
  std::vector<BeamSource> beams_;
  Buffer<PatchView> patches_;
  StepPlan plan_;
  std::unique_ptr<Body> body_;
};

}  // namespace fdsolve

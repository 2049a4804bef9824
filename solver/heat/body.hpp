#pragma once

#include "kernels/ops/measure.hpp"
#include "solver/geometry/regions.hpp"

namespace fdsolve {

/// The solid on the device: its grid, materials and the kind of every cell. Materials are numbered
/// from 1 there, in the order of the case's.
class Body {
 public:
  /// `part_of_kind` says what the map's labels stand for.
  Body(const Case& spec, Device device, PartMap map, std::vector<Kind> part_of_kind);

  Device device() const { return device_; }
  const Domain& domain() const { return domain_; }
  const Layout& layout() const { return view_.grid.layout; }
  const BodyView& view() const { return view_; }
  const std::vector<Part>& parts() const { return parts_; }
  bool has_voids() const { return has_voids_; }

  /// Host copies of the device's tables.
  const std::vector<CurveSegment<double>>& segments() const { return host_segments_; }
  const std::vector<MaterialView>& materials() const { return host_materials_; }
  const std::vector<double>& contact_resistance() const { return host_contacts_; }

  /// Of a global cell. All ranks ask together.
  int kind_at(const Cell& cell) const;

  /// The stored values of a field in each part on all ranks, weighted by volume.
  std::vector<Moments> measure_parts(const FieldView& field) const;
  Moments measure_solid(const FieldView& field) const;

 private:
  Device device_;
  const Domain& domain_;
  std::vector<Part> parts_;
  bool has_voids_;
  std::vector<CurveSegment<double>> host_segments_;
  std::vector<MaterialView> host_materials_;
  std::vector<double> host_contacts_;
  Buffer<Kind> kinds_;
  Tables tables_;
  BodyView view_{};
};

}  // namespace fdsolve

#pragma once

#include "kernels/physics/neighbourhood.hpp"
#include "solver/model/case.hpp"
#include "solver/parallel/domain.hpp"

namespace fdsolve {

/// The cells of one void, or of one material within one named entry or within none.
struct Part {
  int material = -1;  ///< Into the case's materials; -1 for a void.
  std::string name;
  Box box;  ///< Holds all its cells.
  Index cells = 0;
  double volume = 0;
};

/// The geometry on the host: the parts of the whole grid, and the labels of this rank's cells. Part
/// `i` is void `i` for each of the case's voids.
struct PartMap {
  const Domain& domain;
  std::vector<Part> parts;
  int first_solid = 0;
  /// The part of each cell, and later its kind. Empty while every cell is `first_solid`.
  Buffer<Kind> labels;

  /// Of a local cell.
  int at(const Cell& cell) const {
    return labels.size() > 0 ? labels.data()[domain.layout().index(cell)] : first_solid;
  }

  /// The label of a global cell of the rank's own.
  Kind* label(const Cell& cell) const {
    return labels.data() + domain.layout().index(domain.local(cell));
  }

  void fill_halos() const {
    if (labels.size() > 0) domain.exchange(Device::cpu, labels.data(), sizeof(Kind), domain.halo());
  }

  bool has_voids() const;

  /// Makes sure that there are `labels`.
  void spell_out();
};

PartMap paint_parts(const Case& spec, const Domain& domain);

}  // namespace fdsolve

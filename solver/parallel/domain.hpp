#pragma once

#include <optional>

#include "kernels/core/field_view.hpp"
#include "kernels/core/layout.hpp"
#include "solver/parallel/neighbours.hpp"
#include "solver/parallel/split.hpp"

namespace fdsolve {

/// This rank's slab of a grid, and the halo layers in which it keeps copies of its neighbours'
/// cells. Halos are stale until they are exchanged.
///
/// Kernels see the slab with its halos as a grid of its own, in local positions. The case, the
/// files and the messages use global ones. With one rank the two are the same.
class Domain {
 public:
  Domain(const Cell& cells, const std::array<bool, 3>& periodic, int deepest_halo);

  const Layout& layout() const { return layout_; }
  int axis() const { return axis_; }
  int halo() const { return halo_; }
  const Neighbours& neighbours() const { return neighbours_; }

  /// The rank's own cells, in global and in local positions.
  const Box& slab() const { return slab_; }
  Box owned() const { return local(slab_); }

  /// With the halo layers that touch them.
  Box owned_and_beside() const;

  /// The outermost own layers on one side, and the halo layers beyond them.
  Box rim(int side, int depth) const;
  Box beyond(int side, int depth) const;

  /// The whole grid, in local positions.
  Box whole() const { return local(grid_.box()); }

  Box local(const Box& global) const { return global.shifted(axis_, -offset_); }
  Cell local(const Cell& global) const { return local(Box{global, global}).low; }
  Box own_part(const Box& global) const { return local(global.intersection(slab_)); }

  /// Periodic axes wrap, and the others stop at the face.
  int global(int axis, int position) const {
    return grid_.fold(axis, position + (axis == axis_ ? offset_ : 0));
  }
  Cell global(const Cell& cell) const { return {cell[0], global(1, cell[1]), global(2, cell[2])}; }

  /// Of one local cell or none from each rank, the first in the grid's order, as a global cell.
  std::optional<Cell> first_of_all(const std::optional<Cell>& cell) const;

  /// Fills `depth` halo layers of an array from the neighbours.
  void exchange(
      Device device, void* array, std::size_t cell_bytes, int depth,
      const std::function<void()>& meanwhile = [] {}) const;

  /// Fills one layer.
  void exchange(Device device, const FieldView& field) const {
    exchange(device, field.data, bytes_of(field.precision), 1);
  }

 private:
  Layout grid_;
  Layout layout_;
  Box slab_;
  int axis_;
  int halo_;
  int offset_;
  Neighbours neighbours_;
};

}  // namespace fdsolve

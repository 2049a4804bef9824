#pragma once

#include <cmath>

#include "kernels/physics/neighbourhood.hpp"

namespace fdsolve {

/// The step of one material, or of a raw stencil: a weighted sum of a cell and its neighbours.
/// Beyond a face the neighbour is a ghost, linear in the cell's own value.
///
/// The sum comes in four stages, in the order in which a march along z meets its terms. Every
/// kernel calls these and nothing else, which is why they agree to the bit.
template <class RealType>
struct UniformRule {
  using Real = RealType;
  static constexpr bool reads_kinds = false;

  /// What may differ between the steps of one pass.
  struct Forcing {
    Real source;
    std::array<Real, side_count> ghost_offset;
  };

  Real centre_weight;
  std::array<Real, side_count> weight;
  std::array<Real, side_count> ghost_scale;
  std::array<Forcing, max_depth> forcing;

  FD_INLINE Real begin(int step, Real below) const {
    return std::fma(weight[4], below, forcing[step].source);
  }

  FD_INLINE Real add_along_x(Real sum, Real west, Real centre, Real east) const {
    return std::fma(weight[1], east,
                    std::fma(weight[0], west, std::fma(centre_weight, centre, sum)));
  }

  FD_INLINE Real add_along_y(Real sum, Real south, Real north) const {
    return std::fma(weight[3], north, std::fma(weight[2], south, sum));
  }

  FD_INLINE Real finish(Real sum, Real above) const { return std::fma(weight[5], above, sum); }

  FD_INLINE Real weigh(int step, const Neighbourhood<Real>& values) const {
    const auto& beside = values.beside;
    const Real sum = add_along_x(begin(step, beside[4]), beside[0], values.centre, beside[1]);
    return finish(add_along_y(sum, beside[2], beside[3]), beside[5]);
  }

  struct Ghost {
    Real scale;
    Real offset;
    FD_INLINE Real of(Real centre) const { return std::fma(scale, centre, offset); }
  };

  FD_INLINE Ghost ghost(int step, int side) const {
    return {ghost_scale[side], forcing[step].ghost_offset[side]};
  }

  /// A face raises the cell behind it by `weight * ghost_offset - face_loss * cell` a step.
  /// Kernels tally the second term; the first does not depend on the field.
  FD_INLINE Real face_loss(int side) const { return weight[side] * (1 - ghost_scale[side]); }

  /// The next values of some cells in a row.
  template <std::size_t Count>
  FD_INLINE std::array<Real, Count> operator()(int step, std::array<Site<Real>, Count> sites,
                                               Real& inflow) const {
    unsigned any_faces = 0;
    FD_UNROLL
    for (const Site<Real>& site : sites) any_faces |= site.faces;
    if (any_faces != 0) {
      FD_UNROLL
      for (int side = 0; side < side_count; ++side) {
        if (!has_side(any_faces, side)) continue;
        FD_UNROLL
        for (auto& [cell, index, faces, values, kinds] : sites) {
          if (!has_side(faces, side)) continue;
          values.beside[side] = ghost(step, side).of(values.centre);
          inflow -= face_loss(side) * values.centre;
        }
      }
    }
    std::array<Real, Count> next{};
    FD_UNROLL
    for (std::size_t i = 0; i < Count; ++i) next[i] = weigh(step, sites[i].values);
    return next;
  }
};

}  // namespace fdsolve

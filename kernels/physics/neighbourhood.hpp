#pragma once

#include <bit>

#include "kernels/core/layout.hpp"

namespace fdsolve {

/// One byte a cell says what the cell is: see `CellMap`.
using Kind = std::uint8_t;
constexpr int kind_limit = 256;

/// The most steps that one pass over the grid can take.
constexpr int max_depth = 8;

/// A cell's value and its six neighbours', by side.
template <class T>
struct Neighbourhood {
  T centre;
  std::array<T, side_count> beside;
};

/// All that a stencil is told about one cell. Beyond a face of the grid the neighbour is the cell
/// itself, and `faces` has that side's bit set.
template <class Real>
struct Site {
  Cell cell;
  Index index;
  unsigned faces;
  Neighbourhood<Real> values;
  Neighbourhood<Kind> kinds;
};

template <class T>
FD_INLINE Neighbourhood<T> gather(const Layout& layout, const T* data, const Cell& cell) {
  Neighbourhood<T> around{data[layout.index(cell)], {}};
  FD_UNROLL
  for (int side = 0; side < side_count; ++side) {
    around.beside[side] = data[layout.index(layout.neighbour(cell, side))];
  }
  return around;
}

template <class Real>
FD_INLINE Site<Real> gather_site(const Layout& layout, const Real* field, const Kind* kinds,
                                 const Cell& cell) {
  return {cell, layout.index(cell), layout.faces(cell), gather(layout, field, cell),
          kinds != nullptr ? gather(layout, kinds, cell) : Neighbourhood<Kind>{}};
}

/// `values[position]`, without moving an array from registers to memory.
template <class T, std::size_t Count>
FD_INLINE T pick(const std::array<T, Count>& values, int position) {
  T picked = values[0];
  FD_UNROLL
  for (int i = 1; i < static_cast<int>(Count); ++i) picked = position == i ? values[i] : picked;
  return picked;
}

FD_INLINE int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

/// Reads a table that no running kernel writes, through the GPU's read-only cache.
template <class T>
FD_INLINE T look_up(const T& entry) {
#ifdef __CUDA_ARCH__
  return __ldg(&entry);
#else
  return entry;
#endif
}

/// The same for two values in one load. They must be aligned to their joint size.
template <class Real>
FD_INLINE std::array<Real, 2> look_up_pair(const std::array<Real, 2>& pair) {
#ifdef __CUDA_ARCH__
  const auto both =
      __ldg(reinterpret_cast<const std::conditional_t<sizeof(Real) == 4, float2, double2>*>(&pair));
  return {both.x, both.y};
#else
  return pair;
#endif
}

}  // namespace fdsolve

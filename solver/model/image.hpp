#pragma once

#include <cstdint>
#include <optional>

#include "kernels/core/box.hpp"
#include "kernels/core/buffer.hpp"

namespace fdsolve {

enum class VoxelType : std::uint8_t {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64
};

/// Calls `body` with a value of the type.
template <class Body>
decltype(auto) with_voxel(VoxelType type, const Body& body) {
  switch (type) {
      // clang-format off
    case VoxelType::uint8: return body(std::uint8_t{});
    case VoxelType::int8: return body(std::int8_t{});
    case VoxelType::uint16: return body(std::uint16_t{});
    case VoxelType::int16: return body(std::int16_t{});
    case VoxelType::uint32: return body(std::uint32_t{});
    case VoxelType::int32: return body(std::int32_t{});
    case VoxelType::uint64: return body(std::uint64_t{});
    case VoxelType::int64: return body(std::int64_t{});
    case VoxelType::float32: return body(float{});
    default: return body(double{});
      // clang-format on
  }
}

inline std::size_t bytes_of(VoxelType type) {
  return with_voxel(type, [](auto voxel) { return sizeof(voxel); });
}

/// By numpy's letter, 'u', 'i', 'b' or 'f', and the size in bytes.
std::optional<VoxelType> find_voxel_type(char letter, int bytes);

/// An array's shape, slowest axis first, as cells along x, y and z. Throws if it is none.
Cell cells_of_shape(std::vector<Index> shape);

/// This rank's share of a 3D array, on the host: x fastest, without padding, and in this machine's
/// byte order.
struct Image {
  Cell cells{};
  Box held;
  VoxelType type = VoxelType::uint8;
  Buffer<std::byte> bytes;

  Image() = default;
  /// Throws std::runtime_error if it does not fit in memory.
  Image(const Cell& size, VoxelType voxel_type);
  Image(const Cell& size, const Box& share, VoxelType voxel_type);

  /// Turns every voxel's bytes round.
  void swap_byte_order() const;

  Index count() const { return held.count(); }
  Index index(const Cell& cell) const {
    return (Index{cell[2] - held.low[2]} * held.size(1) + cell[1] - held.low[1]) * held.size(0) +
           cell[0] - held.low[0];
  }

  template <class Voxel>
  Voxel* as() const {
    return reinterpret_cast<Voxel*>(bytes.data());
  }

  /// Writes `count` voxels from `first` on as doubles.
  void widen(Index first, Index count, double* to) const {
    with_voxel(type, [&](auto voxel) { std::copy_n(as<decltype(voxel)>() + first, count, to); });
  }
};

}  // namespace fdsolve

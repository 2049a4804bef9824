#include "solver/model/image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "solver/model/grid.hpp"
#include "solver/parallel/split.hpp"

namespace fdsolve {

std::optional<VoxelType> find_voxel_type(char letter, int bytes) {
  if (letter == 'f' && (bytes == 4 || bytes == 8))
    return bytes == 4 ? VoxelType::float32 : VoxelType::float64;
  const auto size = static_cast<unsigned>(bytes);
  if ((letter != 'u' && letter != 'i' && letter != 'b') || size > 8 || !std::has_single_bit(size))
    return std::nullopt;
  return static_cast<VoxelType>(2 * std::countr_zero(size) + (letter == 'i' ? 1 : 0));
}

Cell cells_of_shape(std::vector<Index> shape) {
  const std::vector<Index> given = shape;
  while (shape.size() > 3 && shape.front() == 1) shape.erase(shape.begin());
  while (shape.size() > 3 && shape.back() == 1) shape.pop_back();
  const auto is_length = [](Index cells) { return cells >= 1 && cells <= Axis::most_cells; };
  if (shape.empty() || shape.size() > 3 || !std::ranges::all_of(shape, is_length)) {
    throw std::runtime_error(
        fmt::format("its shape ({}) is not that of a 3D image", fmt::join(given, ", ")));
  }
  Cell cells{1, 1, 1};
  std::copy(shape.rbegin(), shape.rend(), cells.begin());
  return cells;
}

Image::Image(const Cell& size, VoxelType voxel_type)
    : Image(size, Split(size).slab(), voxel_type) {}

Image::Image(const Cell& size, const Box& share, VoxelType voxel_type)
    : cells(size), held(share), type(voxel_type) {
  const double needed =
      static_cast<double>(bytes_of(type)) * held.size(0) * held.size(1) * held.size(2);
  if (needed > static_cast<double>(free_bytes(Device::cpu))) {
    throw std::runtime_error(
        fmt::format("its {} voxels need {:.3g} GB of memory, which is more than is free",
                    fmt::join(cells, " x "), needed / 1e9));
  }
  bytes = Buffer<std::byte>(Device::cpu, count() * bytes_of(type));
}

void Image::swap_byte_order() const {
  with_voxel(type, [&](auto voxel) {
    for (std::byte* first = bytes.data(); first != bytes.data() + bytes.size();
         first += sizeof(voxel)) {
      std::reverse(first, first + sizeof(voxel));
    }
  });
}

}  // namespace fdsolve

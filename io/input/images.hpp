#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "solver/model/image.hpp"
#include "solver/model/input_error.hpp"

namespace fdsolve {

struct ImageRequest {
  Origin origin;
  /// A file; or for numbered TIFF slices a folder, or a name with `*`, `###` or `%03d`.
  std::filesystem::path path;
  std::optional<std::string> dataset;  ///< In HDF5 or .vti.
  std::optional<std::string> type;     ///< Of a raw file.
  std::optional<Cell> cells;           ///< If the grid says them.
};

/// By the file's ending. The first array axis or the page is z, the row y and the column x.
Image read_image(const ImageRequest& request);

// The formats. These throw std::runtime_error with the cause.
Image read_tiff(const ImageRequest& request);
Image read_npy(const std::filesystem::path& path);
Image read_raw(const ImageRequest& request);
Image read_vti(const ImageRequest& request);

/// Fills an image from the bytes of a file from `offset` on.
void read_voxels(const std::filesystem::path& path, std::uintmax_t offset, const Image& image);

}  // namespace fdsolve

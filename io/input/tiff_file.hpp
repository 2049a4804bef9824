#pragma once

#include <tiffio.h>

#include <filesystem>
#include <memory>
#include <string>

#include "solver/model/image.hpp"

namespace fdsolve {

/// One open TIFF file, at one of its pages. Throws std::runtime_error with the cause.
class TiffFile {
 public:
  struct Format {
    int width;
    int height;
    int bits;
    int samples;
    bool is_planar;
    VoxelType type;

    bool operator==(const Format&) const = default;
  };

  explicit TiffFile(const std::filesystem::path& path);

  /// Where each page is, thumbnails left out.
  std::vector<std::uint64_t> pages();
  void turn_to(std::uint64_t page);

  Format format() const;
  std::string description() const;
  bool is_byte_swapped() const;

  /// Where the page's pixels start, if they are stored as they are.
  std::optional<std::uint64_t> plain_offset() const;

  /// Writes one sample of every pixel in the rows of `share`, as `format().type`.
  void read(int sample, const Box& share, std::byte* plane) const;

 private:
  template <class T>
  T field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(file_.get(), tag, &value);
    return value;
  }

  std::unique_ptr<TIFF, void (*)(TIFF*)> file_{nullptr, TIFFClose};
};

}  // namespace fdsolve

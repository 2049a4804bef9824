#include "io/input/tiff_file.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <mutex>
#include <utility>

namespace fdsolve {
namespace {

/// Below this size, a page is not worth asking the system how much memory is free.
constexpr Index large_piece = Index{1} << 28;

std::string& last_error() {
  thread_local std::string message;
  return message;
}

void keep_error(const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 300> text{};
  if (std::vsnprintf(text.data(), text.size(), format, arguments) > 0) last_error() = text.data();
}

[[noreturn]] void fail() {
  throw std::runtime_error("it is damaged or no TIFF file: " + last_error());
}

/// Samples that fill no whole machine word are packed with their highest bit first.
std::uint32_t packed_sample(const std::uint8_t* row, Index position,
                            const TiffFile::Format& format) {
  std::uint32_t value = 0;
  if (format.bits == 24) {  // The library has put these in the machine's order.
    std::memcpy(&value, row + 3 * position, 3);
  } else {
    for (Index bit = position * format.bits; bit < (position + 1) * format.bits; ++bit) {
      value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1U);
    }
  }
  const bool is_signed =
      with_voxel(format.type, []<class Voxel>(Voxel) { return std::is_signed_v<Voxel>; });
  return is_signed && value >> (format.bits - 1) != 0 ? value | ~0U << format.bits : value;
}

void unpack_row(const std::uint8_t* row, int count, int sample, const TiffFile::Format& format,
                std::byte* to) {
  const std::size_t size = bytes_of(format.type);
  const int stride = format.is_planar ? 1 : format.samples;
  const bool is_whole = static_cast<std::size_t>(format.bits) == 8 * size;
  if (is_whole && stride == 1) {
    std::memcpy(to, row, count * size);
    return;
  }
  for (Index x = 0; x < count; ++x) {
    const Index position = x * stride + (format.is_planar ? 0 : sample);
    const std::uint32_t value = is_whole ? 0 : packed_sample(row, position, format);
    std::memcpy(to + x * size, is_whole ? static_cast<const void*>(row + position * size) : &value,
                size);
  }
}

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& path) {
  static std::once_flag once;
  std::call_once(once, [] {
    TIFFSetWarningHandler(nullptr);
    TIFFSetErrorHandler(keep_error);
  });
  file_.reset(TIFFOpen(path.c_str(), "r"));
  if (!file_) fail();
}

std::vector<std::uint64_t> TiffFile::pages() {
  std::vector<std::uint64_t> offsets;
  while (true) {
    if ((field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) {
      offsets.push_back(TIFFCurrentDirOffset(file_.get()));
    }
    if (TIFFLastDirectory(file_.get()) != 0) break;
    if (TIFFReadDirectory(file_.get()) == 0) fail();
  }
  if (offsets.empty()) throw std::runtime_error("it has only thumbnails");
  return offsets;
}

void TiffFile::turn_to(std::uint64_t page) {
  if (TIFFSetSubDirectory(file_.get(), page) == 0) fail();
}

TiffFile::Format TiffFile::format() const {
  const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int kind = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const char letter = kind == SAMPLEFORMAT_IEEEFP ? 'f' : kind == SAMPLEFORMAT_INT ? 'i' : 'u';
  const auto type =
      find_voxel_type(letter, static_cast<int>(std::bit_ceil<unsigned>(divide_up(bits, 8))));
  if (!type || kind > SAMPLEFORMAT_VOID || ((bits > 32 || letter == 'f') && bits % 32 != 0)) {
    throw std::runtime_error(fmt::format("its {}-bit samples are of no usual type", bits));
  }
  const Cell cells = cells_of_shape(
      {field<std::uint32_t>(TIFFTAG_IMAGELENGTH), field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)});
  return {cells[0],
          cells[1],
          bits,
          field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
          field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
          *type};
}

std::string TiffFile::description() const {
  const char* text = field<const char*>(TIFFTAG_IMAGEDESCRIPTION);
  return text != nullptr ? text : "";
}

bool TiffFile::is_byte_swapped() const { return TIFFIsByteSwapped(file_.get()) != 0; }

std::optional<std::uint64_t> TiffFile::plain_offset() const {
  const Format page = format();
  const bool is_plain = field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
                        page.samples == 1 && TIFFIsTiled(file_.get()) == 0 &&
                        static_cast<std::size_t>(page.bits) == 8 * bytes_of(page.type);
  return is_plain ? std::optional(TIFFGetStrileOffset(file_.get(), 0)) : std::nullopt;
}

void TiffFile::read(int sample, const Box& share, std::byte* plane) const {
  TIFF* file = file_.get();
  const Format page = format();
  // A strip is a tile as wide as the page.
  const bool is_tiled = TIFFIsTiled(file) != 0;
  const Index width = is_tiled ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
  const Index height = field<std::uint32_t>(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  const Index row_bytes = is_tiled ? TIFFTileRowSize(file) : TIFFScanlineSize(file);
  const Index piece_bytes = is_tiled ? TIFFTileSize(file) : TIFFStripSize(file);
  const Index needed = divide_up<Index>(width * page.bits * (page.is_planar ? 1 : page.samples), 8);
  if (width <= 0 || height <= 0 || piece_bytes <= 0 || row_bytes < needed) fail();
  if (piece_bytes > large_piece && std::cmp_greater(piece_bytes, free_bytes(Device::cpu))) {
    throw std::runtime_error(
        fmt::format("it is damaged, or one of its tiles needs {:.3g} GB of memory",
                    static_cast<double>(piece_bytes) / 1e9));
  }
  const Buffer<std::uint8_t> piece(Device::cpu, piece_bytes);
  const auto layer = static_cast<std::uint16_t>(page.is_planar ? sample : 0);
  for (Index y = share.low[1] / height * height; y < share.high[1]; y += height) {
    for (Index x = 0; x < page.width; x += width) {
      const Index rows = std::min(height, page.height - y);
      const Index got =
          is_tiled ? TIFFReadTile(file, piece.data(), x, y, 0, layer)
                   : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, y, layer), piece.data(), -1);
      if (got < rows * row_bytes) fail();
      for (Index row = std::max<Index>(share.low[1] - y, 0);
           row < std::min(rows, share.high[1] - y); ++row) {
        unpack_row(piece.data() + row * row_bytes,
                   static_cast<int>(std::min(width, page.width - x)), sample, page,
                   plane + ((y + row - share.low[1]) * page.width + x) * bytes_of(page.type));
      }
    }
  }
}

}  // namespace fdsolve

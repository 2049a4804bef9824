// Arrays that are plain bytes: numpy's .npy, and raw files.

#include <fstream>
#include <regex>

#include "io/input/images.hpp"
#include "solver/parallel/split.hpp"

namespace fdsolve {
namespace {

struct ElementType {
  VoxelType type;
  bool is_big_endian;
};

/// By numpy's code, such as "<u2", or by its name, such as "uint16".
ElementType parse_type(const std::string& text) {
  std::smatch parts;
  std::optional<VoxelType> type;
  if (std::regex_match(text, parts, std::regex("[<>|=]?([uifb])([1248])"))) {
    type = find_voxel_type(parts.str(1)[0], std::stoi(parts[2]));
  } else if (std::regex_match(text, parts, std::regex("(uint|int|float)(8|16|32|64)"))) {
    type = find_voxel_type(text[0], std::stoi(parts[2]) / 8);
  } else if (text == "bool") {
    type = VoxelType::uint8;
  }
  if (!type) {
    throw std::runtime_error(
        "the type '" + text +
        "' is none of bool, uint8 to uint64, int8 to int64, float32 and float64");
  }
  return {*type, text.starts_with('>')};
}

Image read_array(const std::filesystem::path& path, std::uintmax_t offset, const Cell& cells,
                 const Box& share, const ElementType& element) {
  const double expected =
      static_cast<double>(bytes_of(element.type)) * cells[0] * cells[1] * cells[2];
  const double found =
      static_cast<double>(std::filesystem::file_size(path)) - static_cast<double>(offset);
  if (found != expected) {
    throw std::runtime_error(
        fmt::format("it has {:.0f} bytes of data, and {} x {} x {} cells of its type take {:.0f}",
                    found, cells[0], cells[1], cells[2], expected));
  }
  Image image(cells, share, element.type);
  read_voxels(path, offset, image);
  if (element.is_big_endian) image.swap_byte_order();
  return image;
}

Cell reversed(const Cell& cell) { return {cell[2], cell[1], cell[0]}; }

/// With x and z exchanged.
Image transposed(const Image& from) {
  Image to(reversed(from.cells), from.type);
  with_voxel(from.type, [&]<class Voxel>(Voxel) {
#pragma omp parallel for
    for (int y = to.held.low[1]; y < to.held.high[1]; ++y) {
      for (int z = to.held.low[2]; z < to.held.high[2]; ++z) {
        for (int x = 0; x < to.cells[0]; ++x)
          to.as<Voxel>()[to.index({x, y, z})] = from.as<Voxel>()[from.index({z, y, x})];
      }
    }
  });
  return to;
}

}  // namespace

void read_voxels(const std::filesystem::path& path, std::uintmax_t offset, const Image& image) {
  std::ifstream file(path, std::ios::binary);
  const Box& held = image.held;
  const auto size = static_cast<Index>(bytes_of(image.type));
  // As many rows at once as follow each other in the file.
  Index run = held.size(0);
  if (held.size(0) == image.cells[0])
    run = held.size(1) == image.cells[1] ? held.count() : run * held.size(1);
  for (Index done = 0; done < held.count(); done += run) {
    const Index row = done / held.size(0);
    const Index first =
        ((held.low[2] + row / held.size(1)) * image.cells[1] + held.low[1] + row % held.size(1)) *
            image.cells[0] +
        held.low[0];
    if (!file.seekg(static_cast<Index>(offset) + first * size)
             .read(image.as<char>() + done * size, run * size))
      throw std::runtime_error("it is cut short");
  }
}

Image read_raw(const ImageRequest& request) {
  if (!request.type) throw std::runtime_error("a raw file needs its `type`, such as uint8");
  if (!request.cells) throw std::runtime_error("a raw file needs `grid.cells`");
  return read_array(request.path, 0, *request.cells, Split(*request.cells).slab(),
                    parse_type(*request.type));
}

Image read_npy(const std::filesystem::path& path) {
  std::string start(1024, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (!start.starts_with("\x93NUMPY")) throw std::runtime_error("it is not a .npy file");
  const int length_bytes = start[6] == 1 ? 2 : 4;
  std::uintmax_t length = 0;
  for (int i = length_bytes - 1; i >= 0; --i)
    length = length * 256 + static_cast<unsigned char>(start[8 + i]);
  const std::string header = start.substr(8 + length_bytes, length);

  const auto field = [&](const char* pattern) {
    std::smatch found;
    if (!std::regex_search(header, found, std::regex(pattern)))
      throw std::runtime_error("it is not an array of plain numbers");
    return found.str(1);
  };
  const ElementType element = parse_type(field(R"('descr':\s*'([^']*)')"));
  const std::string sizes = field(R"('shape':\s*\(([^)]*)\))");
  std::vector<Index> shape;
  const std::regex number(R"(\d{1,15})");
  for (std::sregex_iterator size(sizes.begin(), sizes.end(), number);
       size != std::sregex_iterator(); ++size) {
    shape.push_back(std::stoll(size->str()));
  }
  const Cell cells = cells_of_shape(shape);
  const std::uintmax_t offset = 8 + length_bytes + length;
  const Box share = Split(cells).slab();
  if (field(R"('fortran_order':\s*(True|False))") == "False")
    return read_array(path, offset, cells, share, element);
  return transposed(read_array(path, offset, reversed(cells),
                               {reversed(share.low), reversed(share.high)}, element));
}

}  // namespace fdsolve

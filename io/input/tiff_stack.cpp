// How TIFF pages and files make up a 3D image.

#include <cstring>
#include <map>
#include <regex>

#include "io/input/images.hpp"
#include "io/input/text.hpp"
#include "io/input/tiff_file.hpp"

namespace fdsolve {
namespace {

namespace fs = std::filesystem;

struct Page {
  fs::path file;
  std::uint64_t offset;
};

/// A name's last number, and the name without it.
std::pair<std::optional<Index>, std::string> split_number(const fs::path& file) {
  static const std::regex last_number(R"((.*?)(\d{1,15})(\D*))");
  const std::string name = file.filename().string();
  std::smatch parts;
  if (!std::regex_match(name, parts, last_number)) return {std::nullopt, name};
  return {std::stoll(parts[2]), parts.str(1) + "*" + parts.str(3)};
}

/// The TIFF files in `folder` whose names fit a pattern with one `*`, by their numbers.
std::vector<fs::path> numbered_files(const fs::path& folder, const std::string& pattern) {
  const std::string prefix = pattern.substr(0, pattern.find('*'));
  const std::string suffix = pattern.substr(pattern.rfind('*') + 1);
  std::map<Index, fs::path> by_number;
  for (const fs::path& file : fs::directory_iterator(folder.empty() ? "." : folder)) {
    const std::string name = file.filename().string();
    const bool is_tiff = lower_case(file.extension().string()).starts_with(".tif");
    if (!is_tiff || name.starts_with('.') || !name.starts_with(prefix) || !name.ends_with(suffix))
      continue;
    const std::optional<Index> number = split_number(file).first;
    if (!number) throw std::runtime_error("the slice '" + name + "' has no number");
    if (!by_number.emplace(*number, file).second)
      throw std::runtime_error(fmt::format("two slices have the number {}", *number));
  }
  if (by_number.empty()) throw std::runtime_error("there are no such files");
  std::vector<fs::path> files;
  for (const auto& [number, file] : by_number) {
    const Index expected = by_number.begin()->first + std::ssize(files);
    if (number != expected) throw std::runtime_error(fmt::format("slice {} is missing", expected));
    files.push_back(file);
  }
  return files;
}

std::vector<fs::path> files_of(const fs::path& path) {
  if (fs::is_directory(path)) return numbered_files(path, "*");
  if (fs::exists(path)) return {path};
  const std::string pattern =
      std::regex_replace(path.filename().string(), std::regex(R"(#+|%\d*d|\?+)"), "*");
  if (pattern.find('*') == std::string::npos) throw std::runtime_error("there is no such file");
  return numbered_files(path.parent_path(), pattern);
}

/// The number after `pattern` in a description, or 1.
Index stated(const std::string& description, const std::string& pattern) {
  std::smatch found;
  const std::string start = description.substr(0, 2000);
  return std::regex_search(start, found, std::regex(pattern + R"((\d{1,9}))"))
             ? std::stoll(found[1])
             : 1;
}

/// How many slices the file's description promises: ImageJ's, or that of Python's tifffile.
Index stated_slices(const std::string& description, const TiffFile::Format& format) {
  if (description.starts_with("ImageJ")) {
    const Index frames = stated(description, "frames=");
    if (stated(description, "channels=") > 1 ||
        (frames > 1 && stated(description, "slices=") > 1)) {
      throw std::runtime_error("it is a hyperstack; save one channel at one time");
    }
    return stated(description, "images=");
  }
  const std::string shape =
      fmt::format(R"("shape": ?\[(?=\d+, ?{}, ?{}\]))", format.height, format.width);
  return stated(description, shape);
}

void read_page(const TiffFile& file, const TiffFile::Format& format, const Box& share,
               std::byte* plane, std::size_t plane_bytes) {
  if (file.format() != format) throw std::runtime_error("its slices differ in size or type");
  file.read(0, share, plane);
  std::vector<std::byte> other(format.samples >= 3 ? plane_bytes : 0);
  for (int sample = 1; format.samples >= 3 && sample < 3; ++sample) {
    file.read(sample, share, other.data());
    if (std::memcmp(other.data(), plane, plane_bytes) != 0)
      throw std::runtime_error("it is in colour; save it as grey values");
  }
}

void read_pages(const std::vector<Page>& pages, const TiffFile::Format& format,
                const Image& image) {
  const Box& share = image.held;
  if (share.empty()) return;
  const std::size_t plane_bytes = image.bytes.size() / share.size(2);
  std::exception_ptr failure;
#pragma omp parallel if (image.count() > 1 << 20)
  {
    std::optional<TiffFile> file;
    const Page* opened = nullptr;
#pragma omp for schedule(static)
    for (int z = share.low[2]; z < share.high[2]; ++z) {
      try {
        if (!file || opened->file != pages[z].file) file.emplace(pages[z].file);
        opened = &pages[z];
        file->turn_to(pages[z].offset);
        read_page(*file, format, share, image.bytes.data() + (z - share.low[2]) * plane_bytes,
                  plane_bytes);
      } catch (...) {
#pragma omp critical
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// A file with one page can still hold a stack: as plain bytes after the page, or as its samples.
Image read_hidden_stack(const TiffFile& file, const fs::path& path, Index slices) {
  const TiffFile::Format format = file.format();
  const std::optional<std::uint64_t> offset = file.plain_offset();
  if (format.samples != slices && !offset)
    throw std::runtime_error(fmt::format("it promises {} slices and has one", slices));
  Image image(cells_of_shape({slices, format.height, format.width}), format.type);
  if (offset) {
    read_voxels(path, *offset, image);
    if (file.is_byte_swapped()) image.swap_byte_order();
  } else {
    const Box& share = image.held;
    for (int z = share.low[2]; z < share.high[2]; ++z)
      file.read(z, share,
                image.bytes.data() + image.index({0, share.low[1], z}) * bytes_of(format.type));
  }
  return image;
}

void refuse_one_of_many(const fs::path& path) {
  const auto [number, pattern] = split_number(path);
  if (!number) return;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(path).parent_path())) {
    const auto [other_number, other_pattern] = split_number(other);
    if (other_pattern != pattern || !other_number || std::abs(*other_number - *number) != 1)
      continue;
    throw std::runtime_error(
        fmt::format("it is one of several numbered slices. Write '{}' for all of them, "
                    "or give `grid.cells` for this one alone",
                    pattern));
  }
}

}  // namespace

Image read_tiff(const ImageRequest& request) {
  const std::vector<fs::path> files = files_of(request.path);
  std::vector<Page> pages;
  for (const fs::path& file : files) {
    for (const std::uint64_t offset : TiffFile(file).pages()) pages.push_back({file, offset});
  }
  TiffFile first(files.front());
  first.turn_to(pages.front().offset);
  const TiffFile::Format format = first.format();
  if (files.size() == 1) {
    const Index slices = stated_slices(first.description(), format);
    if (pages.size() == 1 && slices > 1) return read_hidden_stack(first, files.front(), slices);
    if (slices > std::ssize(pages))
      throw std::runtime_error(
          fmt::format("it promises {} slices and has {}", slices, pages.size()));
    if (pages.size() == 1 && !request.cells) refuse_one_of_many(files.front());
  }
  Image image(cells_of_shape({std::ssize(pages), format.height, format.width}), format.type);
  read_pages(pages, format, image);
  return image;
}

}  // namespace fdsolve
